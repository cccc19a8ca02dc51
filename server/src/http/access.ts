import { type Identity, MillraceError, quoted, type Tenant } from '@millrace/engine';
import { may, type Need, type Principal, type Tenants } from '@millrace/tenants';
import type { Request } from 'express';
import type { Params, Route } from './route.ts';
import { checkOwnPage, sessionToken } from './session-cookie.ts';

export interface Admission {
  /** Absent on a route that is open to all. */
  readonly principal?: Principal;
  /** The tenant that the path names. */
  readonly tenant?: Tenant;
}

const KEY_FOR: Readonly<Record<Need, string>> = {
  read: 'a key with the read_only role or above',
  bulk: 'any key of this tenant',
  exchange: "a key with the user role or above, or this node's own key",
  operate: 'a key with the user role or above',
  administer: 'a key with the admin or owner role',
  operator: "the server's admin key",
};

export const identityOf = (principal: Principal): Identity =>
  principal.kind === 'operator'
    ? { operator: true }
    : { operator: false, tenant: principal.tenant.name, id: principal.id, ...principal.grant };

export async function principalOfKey(key: string, tenants: Tenants): Promise<Principal> {
  const principal = await tenants.authenticate(key);
  if (principal) return principal;
  throw new MillraceError('KEY_UNKNOWN', 'The key is unknown to this server, or was revoked.', {
    kind: 'unauthenticated',
    fix: "Check that all of it was copied, or ask one of the tenant's admins for a new one.",
  });
}

/** By the request's key, or without one by its cookie. */
export async function authenticate(request: Request, tenants: Tenants): Promise<Principal> {
  const key = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (key !== undefined) return principalOfKey(key, tenants);
  const token = sessionToken(request);
  if (token === undefined) {
    throw new MillraceError('KEY_MISSING', 'The request carries no key.', {
      kind: 'unauthenticated',
      fix: 'Send the header "Authorization: Bearer KEY".',
    });
  }
  checkOwnPage(request);
  const principal = await tenants.sessions.authenticate(token);
  if (principal) return principal;
  throw new MillraceError('SESSION_ENDED', 'The session has ended, or its key was revoked.', {
    kind: 'unauthenticated',
    fix: 'Sign in again.',
  });
}

/** Another tenant's name is never looked up, so neither the answer nor its timing tells whether it exists. */
async function tenantNamed(name: string, principal: Principal, tenants: Tenants): Promise<Tenant> {
  const tenant = principal.kind === 'operator' ? await tenants.byName(name) : principal.tenant;
  if (tenant?.name === name) return tenant;
  throw new MillraceError('TENANT_NOT_FOUND', `This key knows no tenant called ${quoted(name)}.`, {
    kind: 'not-found',
    fix: 'Check the name. GET /v1/me gives the tenant that a key belongs to.',
  });
}

/** Refuses with 401, 404 or 403, in that order, unless the request's key may use the route at this path. */
export async function admit({ needs }: Route, request: Request, tenants: Tenants): Promise<Admission> {
  if (needs === 'nothing') return {};
  const { tenant: name, network, node }: Params = request.params;
  const principal = await authenticate(request, tenants);
  const tenant = name === undefined ? undefined : await tenantNamed(name, principal, tenants);
  if (needs === 'key' || may(principal, needs, { tenant, network, node })) return { principal, tenant };
  throw new MillraceError('FORBIDDEN', 'This key may not do that.', {
    kind: 'forbidden',
    fix: `Use ${KEY_FOR[needs]}.`,
  });
}
