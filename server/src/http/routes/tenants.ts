import { z } from 'zod';
import { checkOwnRedis } from '../../host/given-redis.ts';
import { type Route, route } from '../route.ts';
import { pageQuery, tenantRequest } from '../schemas/requests.ts';
import { pageOf, tenantSummary } from '../schemas/responses.ts';

const TENANTS = { path: '/v1/tenants', needs: 'operator' } as const;

const secret = z.string().describe('Shown only this once.');

export const tenantRoutes: readonly Route[] = [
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
    async ({ services, principal, body: { name, redis }, audit }) => {
      if (redis !== undefined) await checkOwnRedis(redis, services.log);
      const { tenant, key } = await services.tenants.create(name, redis);
      audit.place(principal, [tenant.id]);
      return { name, key };
    },
  ),
];
