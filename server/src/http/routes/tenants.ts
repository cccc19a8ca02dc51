import { MillraceError } from '@millrace/engine';
import { type Grant, mayGrant, type Principal } from '@millrace/tenants';
import { z } from 'zod';
import { identityOf } from '../access.ts';
import { type Route, route, TENANT } from '../route.ts';
import { keyRequest, pageQuery, tenantRequest } from '../schemas/requests.ts';
import { identity, keySummary, pageOf, tenantSummary } from '../schemas/responses.ts';

const TENANTS = { path: '/v1/tenants', needs: 'operator' } as const;
const KEYS = { path: `${TENANT}/keys`, needs: 'administer' } as const;

const secret = z.string().describe('Shown only this once.');

function checkGrant(principal: Principal, grant: Grant): void {
  if (mayGrant(principal, grant)) return;
  throw new MillraceError('FORBIDDEN', 'A key may not make or revoke one with a higher role than its own.', {
    kind: 'forbidden',
    fix: 'Use a key with the owner role.',
  });
}

export const tenantRoutes: readonly Route[] = [
  route(
    { id: 'getMe', method: 'get', path: '/v1/me', summary: 'Whose key this is.', needs: 'key', answer: identity },
    ({ principal }) => identityOf(principal),
  ),
  route(
    {
      ...TENANTS,
      id: 'listTenants',
      method: 'get',
      summary: 'List the tenants, by name.',
      query: pageQuery,
      answer: pageOf(tenantSummary),
    },
    ({ services, query }) => services.tenants.list(query),
  ),
  route(
    {
      ...TENANTS,
      id: 'createTenant',
      method: 'post',
      summary: 'Make a tenant and its first key, which has the owner role.',
      body: tenantRequest,
      statuses: [201],
      answer: z.object({ name: z.string(), key: secret }),
    },
    async ({ services, body: { name } }) => ({ name, key: (await services.tenants.create(name)).key }),
  ),
  route(
    {
      ...KEYS,
      id: 'listKeys',
      method: 'get',
      summary: "List a tenant's keys, without their secrets.",
      query: pageQuery,
      answer: pageOf(keySummary),
    },
    ({ services, tenant, query }) => services.tenants.listKeys(tenant, query),
  ),
  route(
    {
      ...KEYS,
      id: 'createKey',
      method: 'post',
      summary: 'Make a key with a role, or one for a single External node.',
      body: keyRequest,
      statuses: [201],
      answer: z.object({ id: z.string(), key: secret }),
    },
    ({ services, principal, tenant, body }) => {
      checkGrant(principal, body);
      return services.tenants.createKey(tenant, body);
    },
  ),
  route(
    { ...KEYS, id: 'revokeKey', method: 'delete', path: `${KEYS.path}/:id`, summary: 'Revoke a key.', statuses: [204] },
    async ({ services: { tenants }, principal, tenant, params }) => {
      checkGrant(principal, await tenants.getKey(tenant, params.id));
      await tenants.revokeKey(tenant, params.id);
    },
  ),
];
