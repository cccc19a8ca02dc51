import { z } from 'zod';
import { type Route, route, TENANT } from '../route.ts';
import { tenantChange, tenantSettings, usage } from '../schemas/tenant-settings.ts';

const OPERATOR = { path: TENANT, needs: 'operator' } as const;

export const tenantSettingsRoutes: readonly Route[] = [
  route(
    {
      ...OPERATOR,
      id: 'getTenant',
      method: 'get',
      summary: "A tenant's quota, egress rules and grants.",
      answer: tenantSettings,
    },
    ({ services, tenant }) => services.tenants.settings.read(tenant.id),
  ),
  route(
    {
      ...OPERATOR,
      id: 'changeTenant',
      method: 'patch',
      summary: "Change a tenant's quota, egress rules or grants, or suspend it.",
      body: tenantChange,
      answer: tenantSettings,
    },
    ({ services, tenant, body, audit }) => {
      audit.add({ fields: Object.keys(body).join(' '), suspended: body.suspended?.toString() });
      return services.tenants.settings.change(tenant.id, body);
    },
  ),
  route(
    {
      ...OPERATOR,
      id: 'deleteTenant',
      method: 'delete',
      summary: 'Erase a tenant, with all of its keys, networks, messages and files.',
      answer: z.object({
        erased: z.boolean().describe('False if some data was out of reach. The servers keep trying.'),
      }),
    },
    async ({ services: { tenants, blobs }, tenant }) => ({ erased: await tenants.deletion.delete(tenant.id, blobs) }),
  ),
  route(
    {
      id: 'getUsage',
      method: 'get',
      path: `${TENANT}/usage`,
      summary: "The tenant's quota, and how much of it is taken.",
      needs: 'read',
      answer: usage,
    },
    ({ services, tenant }) => services.engine.tenant(tenant).usage(),
  ),
];
