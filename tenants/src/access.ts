import type { Actor, Grant, Role, Tenant } from '@millrace/engine';

/** From the least to the most. Each may do all that the ones before it may. */
export const ROLES = ['read_only', 'user', 'admin', 'owner'] as const satisfies readonly Role[];

export type { Grant };

export interface Person {
  readonly kind: 'person';
  readonly id: string;
  readonly email: string;
  readonly name: string;
  /** By tenant id. */
  readonly roles: ReadonlyMap<string, Role>;
  /** Changes with the password, which ends every session and reset link that holds the old one. */
  readonly stamp: string;
}

export interface KeyHolder {
  readonly kind: 'key';
  readonly id: string;
  readonly tenant: Tenant;
  readonly grant: Grant;
  readonly name?: string;
  readonly expiresAt?: string;
}

/** Who is asking. */
export type Principal = { readonly kind: 'operator' } | KeyHolder | Person;

export type Need = 'read' | 'exchange' | 'bulk' | 'operate' | 'administer' | 'own' | 'operator';

/** What a request is about. */
export interface Place {
  readonly tenant?: Pick<Tenant, 'id'>;
  readonly network?: string;
  readonly node?: string;
}

const LEAST_ROLE: Readonly<Record<Exclude<Need, 'operator'>, Role>> = {
  read: 'read_only',
  bulk: 'read_only',
  exchange: 'user',
  operate: 'user',
  administer: 'admin',
  own: 'owner',
};

const holds = (grant: Grant, role: Role): boolean =>
  'role' in grant && ROLES.indexOf(grant.role) >= ROLES.indexOf(role);

function grantIn(principal: KeyHolder | Person, tenant: Place['tenant']): Grant | undefined {
  if (principal.kind === 'key') return principal.tenant.id === tenant?.id ? principal.grant : undefined;
  const role = tenant && principal.roles.get(tenant.id);
  return role && { role };
}

export function may(principal: Principal, need: Need, place: Place = {}): boolean {
  if (principal.kind === 'operator') return true;
  const grant = grantIn(principal, place.tenant);
  if (need === 'operator' || !grant) return false;
  if ('role' in grant) return holds(grant, LEAST_ROLE[need]);
  return need === 'bulk' || (need === 'exchange' && grant.network === place.network && grant.node === place.node);
}

/** Whether `principal` may give `grant` to a key or a person in `tenant`, or take it away. */
export function mayGrant(principal: Principal, grant: Grant, tenant: Place['tenant']): boolean {
  if (principal.kind === 'operator') return true;
  const own = grantIn(principal, tenant);
  return own !== undefined && holds(own, LEAST_ROLE.administer) && (!('role' in grant) || holds(own, grant.role));
}

/** A reset link is the whole account, so a tenant may make one only for an account that opens no other tenant. */
export function mayReset(principal: Principal, { roles }: Person): boolean {
  if (principal.kind === 'operator') return true;
  return roles.size === 1 && [...roles].every(([id, role]) => mayGrant(principal, { role }, { id }));
}

export function actorOf(principal: Principal): Actor {
  if (principal.kind === 'operator') return { kind: 'operator' };
  return { kind: principal.kind, id: principal.id, name: principal.kind === 'key' ? principal.name : principal.email };
}
