import type { Role, Tenant } from '@millrace/engine';

/** From the least to the most. Each may do all that the ones before it may. */
export const ROLES = ['read_only', 'user', 'admin', 'owner'] as const satisfies readonly Role[];

/** What a key holds: a role in its tenant, or the use of one External node. */
export type Grant = { readonly role: Role } | { readonly network: string; readonly node: string };

/** Who is asking. */
export type Principal =
  | { readonly kind: 'operator' }
  | { readonly kind: 'key'; readonly id: string; readonly tenant: Tenant; readonly grant: Grant };

export type Need = 'read' | 'exchange' | 'bulk' | 'operate' | 'administer' | 'operator';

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
};

const holds = (grant: Grant, role: Role): boolean =>
  'role' in grant && ROLES.indexOf(grant.role) >= ROLES.indexOf(role);

export function may(principal: Principal, need: Need, place: Place = {}): boolean {
  if (principal.kind === 'operator') return true;
  if (need === 'operator' || principal.tenant.id !== place.tenant?.id) return false;
  const { grant } = principal;
  if ('role' in grant) return holds(grant, LEAST_ROLE[need]);
  return need === 'bulk' || (need === 'exchange' && grant.network === place.network && grant.node === place.node);
}

/** Whether `principal` may make or revoke a key with `grant`, in a tenant that it may `administer`. */
export function mayGrant(principal: Principal, grant: Grant): boolean {
  if (principal.kind === 'operator') return true;
  return holds(principal.grant, LEAST_ROLE.administer) && (!('role' in grant) || holds(principal.grant, grant.role));
}
