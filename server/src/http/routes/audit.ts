import { type Route, route, TENANT } from '../route.ts';
import { auditEntry } from '../schemas/people.ts';
import { pageQuery } from '../schemas/requests.ts';
import { pageOf } from '../schemas/responses.ts';

export const auditRoutes: readonly Route[] = [
  route(
    {
      id: 'listAuditEntries',
      method: 'get',
      path: `${TENANT}/audit`,
      summary: 'List who changed what and when, newest first.',
      needs: 'administer',
      query: pageQuery,
      answer: pageOf(auditEntry),
    },
    ({ services, tenant, query }) => services.tenants.audit.list(tenant, query),
  ),
];
