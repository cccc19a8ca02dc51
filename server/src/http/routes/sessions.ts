import { type Landing, MillraceError } from '@millrace/engine';
import type { Principal, Tenants } from '@millrace/tenants';
import { z } from 'zod';
import { identityOf, principalOfKey } from '../access.ts';
import { signInPath } from '../editor.ts';
import { type Route, route } from '../route.ts';
import { landing, signInLinkRequest, signInRequest } from '../schemas/requests.ts';
import { identity, signInLink } from '../schemas/responses.ts';
import { checkOwnPage, clearSessionCookie, sessionToken, setSessionCookie } from '../session-cookie.ts';

function checkMaySignIn(principal: Principal): void {
  if (principal.kind === 'operator' || 'role' in principal.grant) return;
  throw new MillraceError('FORBIDDEN', "A node's key cannot sign in to the editor.", {
    kind: 'forbidden',
    fix: 'Use a key with a role.',
  });
}

async function proven(
  { link, key = '' }: z.infer<typeof signInRequest>,
  tenants: Tenants,
): Promise<{ principal: Principal; landing?: Landing }> {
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
      id: 'signIn',
      method: 'post',
      path: '/v1/sessions',
      summary: "Trade a link's token, or a key, for a session cookie.",
      needs: 'nothing',
      body: signInRequest,
      maxBytes: 16 * 1024,
      statuses: [201],
      answer: z.object({ ...identity.shape, landing: landing.optional() }),
    },
    async ({ services: { tenants }, body, request, response }) => {
      // Another site could otherwise sign a visitor in to a tenant of its own choosing.
      if (request.headers.origin !== undefined) checkOwnPage(request);
      const { principal, landing } = await proven(body, tenants);
      checkMaySignIn(principal);
      const replaced = sessionToken(request);
      if (replaced) await tenants.sessions.end(replaced);
      setSessionCookie(response, await tenants.sessions.start(principal));
      return { ...identityOf(principal), landing };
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
