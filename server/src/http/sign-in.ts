import type { Identity } from '@millrace/engine';
import type { Guess, Principal, Tenants } from '@millrace/tenants';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { identityOf } from './access.ts';
import { landing } from './schemas/requests.ts';
import { identity } from './schemas/responses.ts';
import { checkOwnPage, sessionToken, setSessionCookie } from './session-cookie.ts';

/** What the routes that take their proof in the body have in common. */
export const SIGNING_IN = {
  method: 'post',
  needs: 'nothing',
  maxBytes: 16 * 1024,
  statuses: [201],
  answer: z.object({ ...identity.shape, landing: landing.optional() }),
} as const;

/** Another site could otherwise sign a visitor in to a tenant of its own choosing. */
export function checkNotCrossSite(request: Request): void {
  if (request.headers.origin !== undefined) checkOwnPage(request);
}

/** The address is the socket's own: a header such as X-Forwarded-For would be the guesser's to choose. */
export const guessOf = (request: Request, password: string): Guess => ({
  password,
  address: request.socket.remoteAddress ?? '',
});

/** Replaces the browser's session, if it has one. */
export async function startSession(principal: Principal, response: Response, tenants: Tenants): Promise<Identity> {
  const replaced = sessionToken(response.req);
  if (replaced) await tenants.sessions.end(replaced);
  setSessionCookie(response, await tenants.sessions.start(principal));
  return identityOf(principal, tenants);
}
