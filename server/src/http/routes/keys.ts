import { z } from 'zod';
import { checkGrant } from '../access.ts';
import { type Route, route, TENANT } from '../route.ts';
import { keyRequest, pageQuery } from '../schemas/requests.ts';
import { keySummary, pageOf } from '../schemas/responses.ts';

const KEYS = { path: `${TENANT}/keys`, needs: 'administer' } as const;

export const keyRoutes: readonly Route[] = [
  route(
    {
      ...KEYS,
      id: 'listKeys',
      method: 'get',
      summary: "List a tenant's keys, without their secrets.",
      query: pageQuery,
      answer: pageOf(keySummary),
    },
    ({ services, tenant, query }) => services.tenants.keys.list(tenant, query),
  ),
  route(
    {
      ...KEYS,
      id: 'createKey',
      method: 'post',
      summary: 'Make a key with a role, or one for a single External node.',
      body: keyRequest,
      statuses: [201],
      answer: z.object({ id: z.string(), key: z.string().describe('Shown only this once.') }),
    },
    async ({ services, principal, tenant, body, audit }) => {
      checkGrant(principal, body, tenant);
      const made = await services.tenants.keys.create(tenant, body, principal);
      audit.add({ ...body, id: made.id });
      return made;
    },
  ),
  route(
    {
      ...KEYS,
      id: 'revokeKey',
      method: 'delete',
      path: `${KEYS.path}/:id`,
      summary: 'Revoke a key, and end its open requests on every server.',
      revokes: true,
      statuses: [204],
    },
    async ({ services: { tenants }, principal, tenant, params, audit }) => {
      const key = await tenants.keys.get(tenant, params.id);
      checkGrant(principal, key, tenant);
      await tenants.keys.revoke(tenant, key.id);
      audit.add({ name: key.name });
    },
  ),
];
