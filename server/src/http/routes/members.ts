import { MillraceError } from '@millrace/engine';
import type { Pass } from '@millrace/tenants';
import { z } from 'zod';
import { checkGrant } from '../access.ts';
import { type Route, route, TENANT } from '../route.ts';
import { email, member, role } from '../schemas/people.ts';
import { pageQuery } from '../schemas/requests.ts';
import { pageOf, signInLink } from '../schemas/responses.ts';

const ALL = `${TENANT}/members` as const;
const ONE = { path: `${ALL}/:id`, needs: 'administer' } as const;
const RESET = { method: 'post', statuses: [201], answer: signInLink } as const;

const resetLink = (pass: Pass): Pass & { path: string } => ({ ...pass, path: `/#/reset-password/${pass.token}` });

const noAccount = (address: string): MillraceError =>
  new MillraceError('ACCOUNT_NOT_FOUND', `There is no account for ${address}.`, {
    kind: 'not-found',
    fix: 'Check the address, or invite the person to a tenant.',
  });

export const memberRoutes: readonly Route[] = [
  route(
    {
      id: 'listMembers',
      method: 'get',
      path: ALL,
      needs: 'administer',
      summary: "List a tenant's people, by email address.",
      query: pageQuery,
      answer: pageOf(member),
    },
    ({ services, tenant, query }) => services.tenants.people.members.list(tenant.id, query),
  ),
  route(
    {
      ...ONE,
      id: 'changeRole',
      method: 'patch',
      summary: "Change a member's role.",
      body: z.strictObject({ role }),
      revokes: true,
      answer: member,
    },
    async ({ services, principal, tenant, params, body, audit }) => {
      const { members } = services.tenants.people;
      const before = await members.get(tenant.id, params.id);
      checkGrant(principal, before, tenant);
      checkGrant(principal, body, tenant);
      await members.change(tenant.id, before, body.role);
      audit.add({ email: before.email, from: before.role, to: body.role });
      return { ...before, ...body };
    },
  ),
  route(
    {
      ...ONE,
      id: 'removeMember',
      method: 'delete',
      summary: 'Remove a member, and end their open requests on every server.',
      revokes: true,
      statuses: [204],
    },
    async ({ services, principal, tenant, params, audit }) => {
      const { members } = services.tenants.people;
      const leaving = await members.get(tenant.id, params.id);
      checkGrant(principal, leaving, tenant);
      await members.change(tenant.id, leaving);
      audit.add({ email: leaving.email });
    },
  ),
  route(
    {
      id: 'leaveTenant',
      method: 'delete',
      path: `${TENANT}/membership`,
      needs: 'person',
      summary: 'Leave a tenant. An account goes with its last membership.',
      revokes: true,
      statuses: [204],
    },
    async ({ services, person, tenant }) => {
      const { members } = services.tenants.people;
      await members.change(tenant.id, await members.get(tenant.id, person.id));
    },
  ),
  route(
    {
      ...RESET,
      id: 'createMemberResetLink',
      path: `${ONE.path}/reset-links`,
      needs: 'administer',
      summary: 'Make a link that sets the password of a member who belongs to no other tenant, once and within a day.',
    },
    async ({ services, principal, tenant, params, audit }) => {
      const { members, accounts, resets } = services.tenants.people;
      const held = await members.get(tenant.id, params.id);
      checkGrant(principal, held, tenant);
      const account = await accounts.byId(held.id);
      if (!account) throw noAccount(held.email);
      audit.add({ email: held.email });
      return resetLink(await resets.create(principal, account.person));
    },
  ),
  route(
    {
      ...RESET,
      id: 'createResetLink',
      path: '/v1/reset-links',
      needs: 'operator',
      summary: "Make a link that sets any account's password, once and within a day.",
      body: z.strictObject({ email }),
    },
    async ({ services, principal, body, audit }) => {
      const { accounts, resets } = services.tenants.people;
      const account = await accounts.byEmail(body.email);
      if (!account) throw noAccount(body.email);
      audit.place(principal, account.person.roles.keys());
      audit.add(body);
      return resetLink(await resets.create(principal, account.person));
    },
  ),
];
