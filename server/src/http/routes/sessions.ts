import { type Landing, MillraceError } from '@millrace/engine';
import type { Guess, Principal, Tenants } from '@millrace/tenants';
import type { Request } from 'express';
import type { z } from 'zod';
import { principalOfKey } from '../access.ts';
import { signInPath } from '../editor.ts';
import { type Route, route } from '../route.ts';
import { signInLinkRequest, signInRequest } from '../schemas/requests.ts';
import { signInLink } from '../schemas/responses.ts';
import { checkOwnPage, clearSessionCookie, sessionToken } from '../session-cookie.ts';
import { checkNotCrossSite, guessOf, SIGNING_IN, startSession } from '../sign-in.ts';

function checkMaySignIn(principal: Principal): void {
  if (principal.kind !== 'key' || 'role' in principal.grant) return;
  throw new MillraceError('FORBIDDEN', "A node's key cannot sign in to the editor.", {
    kind: 'forbidden',
    fix: 'Use a key with a role.',
  });
}

async function personWith(email: string, guess: Guess, tenants: Tenants): Promise<Principal> {
  const account = await tenants.people.accounts.prove(email, guess);
  if (account) return account.person;
  throw new MillraceError('WRONG_PASSWORD', 'The email address or the password is wrong.', {
    kind: 'unauthenticated',
    fix: 'Try again, or ask an admin for a reset link.',
  });
}

async function proven(
  { link, key = '', email, password = '' }: z.infer<typeof signInRequest>,
  request: Request,
  tenants: Tenants,
): Promise<{ principal: Principal; landing?: Landing }> {
  if (email !== undefined) return { principal: await personWith(email, guessOf(request, password), tenants) };
  if (link === undefined) return { principal: await principalOfKey(key, tenants) };
  const redeemed = await tenants.sessions.redeemLink(link);
  if (redeemed) return redeemed;
  throw new MillraceError('LINK_UNKNOWN', 'This link has been used, has expired, or is not from this server.', {
    kind: 'unauthenticated',
    fix: 'Get a new one with `millrace open`, or sign in with a key.',
  });
}

export const sessionRoutes: readonly Route[] = [
  route(
    {
      id: 'createSignInLink',
      method: 'post',
      path: '/v1/sign-in-links',
      summary: "Make a link that signs one browser in with the caller's rights, once and within 15 minutes.",
      needs: 'key',
      audit: false,
      body: signInLinkRequest,
      statuses: [201],
      answer: signInLink,
    },
    async ({ services, principal, body }) => {
      checkMaySignIn(principal);
      const link = await services.tenants.sessions.createLink(principal, body.landing);
      return { ...link, path: signInPath(link.token) };
    },
  ),
  route(
    {
      ...SIGNING_IN,
      id: 'signIn',
      path: '/v1/sessions',
      summary: "Trade an email address and a password, a link's token, or a key, for a session cookie.",
      body: signInRequest,
    },
    async ({ services: { tenants }, body, request, response }) => {
      checkNotCrossSite(request);
      const { principal, landing } = await proven(body, request, tenants);
      checkMaySignIn(principal);
      return { ...(await startSession(principal, response, tenants)), landing };
    },
  ),
  route(
    {
      id: 'signOut',
      method: 'delete',
      path: '/v1/sessions/current',
      summary: "End the cookie's session, if there is one.",
      needs: 'nothing',
      statuses: [204],
    },
    async ({ services, request, response }) => {
      const token = sessionToken(request);
      if (!token) return;
      checkOwnPage(request);
      await services.tenants.sessions.end(token);
      clearSessionCookie(response);
    },
  ),
];
