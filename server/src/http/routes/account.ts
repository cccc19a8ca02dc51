import { MillraceError } from '@millrace/engine';
import { z } from 'zod';
import { identityOf } from '../access.ts';
import { type Route, route } from '../route.ts';
import { label, newPassword, password, token } from '../schemas/people.ts';
import { identity } from '../schemas/responses.ts';
import { checkNotCrossSite, guessOf, SIGNING_IN, startSession } from '../sign-in.ts';

export const accountRoutes: readonly Route[] = [
  route(
    {
      id: 'getMe',
      method: 'get',
      path: '/v1/me',
      summary: 'Whose key or session this is.',
      needs: 'key',
      answer: identity,
    },
    ({ services, principal }) => identityOf(principal, services.tenants),
  ),
  route(
    {
      id: 'changeName',
      method: 'patch',
      path: '/v1/me',
      summary: "Change one's own name.",
      needs: 'person',
      body: z.strictObject({ name: label }),
      answer: identity,
    },
    async ({ services: { tenants }, person, body }) =>
      identityOf(await tenants.people.accounts.rename(person, body.name), tenants),
  ),
  route(
    {
      id: 'changePassword',
      method: 'post',
      path: '/v1/me/password',
      summary: "Change one's own password, which ends every other session.",
      needs: 'person',
      body: z.strictObject({ current: password, password: newPassword }),
      revokes: true,
      statuses: [204],
    },
    async ({ services: { tenants }, person, body, request, response }) => {
      const { accounts } = tenants.people;
      const account = await accounts.prove(person.email, guessOf(request, body.current));
      if (!account)
        throw new MillraceError('WRONG_PASSWORD', 'The current password is wrong.', { fix: 'Type it again.' });
      await startSession(await accounts.setPassword(account, body.password), response, tenants);
    },
  ),
  route(
    {
      ...SIGNING_IN,
      id: 'resetPassword',
      path: '/v1/password-resets',
      summary: "Set a password with a reset link's token, end the account's sessions, and get a new session cookie.",
      body: z.strictObject({ token, password: newPassword }),
      revokes: true,
    },
    async ({ services: { tenants }, body, request, response, audit }) => {
      checkNotCrossSite(request);
      const person = await tenants.people.resets.redeem(body.token, body.password);
      audit.place(person, person.roles.keys());
      return startSession(person, response, tenants);
    },
  ),
];
