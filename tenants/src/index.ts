export { type Grant, may, mayGrant, type Need, type Place, type Principal, ROLES } from './access.ts';
export type { KeySummary } from './keys.ts';
export type { Pass } from './sessions.ts';
export type { LoadedTenant, TenantBase } from './suppliers.ts';
export { checkMasterKey, tenantIdsIn } from './survey.ts';
export { type TenantSummary, Tenants, type TenantsOptions } from './tenants.ts';
