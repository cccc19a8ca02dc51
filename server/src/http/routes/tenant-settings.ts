import { type Route, route, TENANT } from '../route.ts';
import { tenantChange, tenantSettings } from '../schemas/tenant-settings.ts';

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
    ({ services, tenant, body }) => services.tenants.settings.change(tenant.id, body),
  ),
];
