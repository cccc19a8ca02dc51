import { actorOf } from '@millrace/tenants';
import { z } from 'zod';
import { checkGrant } from '../access.ts';
import { type Route, route, TENANT } from '../route.ts';
import { email, invitation, invitationOffer, label, password, role, token } from '../schemas/people.ts';
import { pageQuery } from '../schemas/requests.ts';
import { pageOf } from '../schemas/responses.ts';
import { checkNotCrossSite, guessOf, SIGNING_IN, startSession } from '../sign-in.ts';

const ALL = { path: `${TENANT}/invitations`, needs: 'administer' } as const;

export const invitationRoutes: readonly Route[] = [
  route(
    {
      ...ALL,
      id: 'listInvitations',
      method: 'get',
      summary: 'List the open invitations, without their links.',
      query: pageQuery,
      answer: pageOf(invitation),
    },
    ({ services, tenant, query }) => services.tenants.people.invitations.list(tenant.id, query),
  ),
  route(
    {
      ...ALL,
      id: 'invite',
      method: 'post',
      summary: 'Make a link that lets one person join with a role, once and within seven days.',
      body: z.strictObject({ email, role }),
      statuses: [201],
      answer: invitation.extend({ token, path: z.string().describe("To be put after the server's URL.") }),
    },
    async ({ services, principal, tenant, body, audit }) => {
      checkGrant(principal, body, tenant);
      const made = await services.tenants.people.invitations.create(tenant.id, {
        ...body,
        createdBy: actorOf(principal),
      });
      audit.add(body);
      return { ...made, path: `/#/invitation/${made.token}` };
    },
  ),
  route(
    {
      ...ALL,
      id: 'withdrawInvitation',
      method: 'delete',
      path: `${ALL.path}/:id`,
      summary: 'Withdraw an invitation.',
      statuses: [204],
    },
    async ({ services, principal, tenant, params, audit }) => {
      const { invitations } = services.tenants.people;
      const open = await invitations.get(tenant.id, params.id);
      checkGrant(principal, open, tenant);
      await invitations.withdraw(tenant.id, open.id);
      audit.add({ email: open.email });
    },
  ),
  route(
    {
      ...SIGNING_IN,
      id: 'inspectInvitation',
      path: '/v1/invitations/inspect',
      summary: 'Say what an invitation offers, without using it up.',
      audit: false,
      body: z.strictObject({ token }),
      statuses: [200],
      answer: invitationOffer,
    },
    async ({ services, body }) => {
      const { tenant, invitation } = await services.tenants.people.invitations.inspect(body.token);
      return { tenant: tenant.name, email: invitation.email, role: invitation.role };
    },
  ),
  route(
    {
      ...SIGNING_IN,
      id: 'acceptInvitation',
      path: '/v1/invitations/accept',
      summary: 'Join a tenant, and get a session cookie.',
      body: z.strictObject({
        token,
        password: password.describe("The account's password, or the one to make it with."),
        name: label.optional().describe('For a new account.'),
      }),
    },
    async ({ services: { tenants }, body, request, response, audit }) => {
      checkNotCrossSite(request);
      const { tenant, person, role } = await tenants.people.invitations.accept(
        body.token,
        guessOf(request, body.password),
        body.name,
      );
      audit.place(person, [tenant.id]);
      audit.add({ role });
      return { ...(await startSession(person, response, tenants)), landing: { tenant: tenant.name } };
    },
  ),
];
