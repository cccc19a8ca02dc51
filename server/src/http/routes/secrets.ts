import { z } from 'zod';
import { type Route, route, TENANT } from '../route.ts';
import { pageQuery } from '../schemas/requests.ts';
import { pageOf } from '../schemas/responses.ts';

const SECRET = { path: `${TENANT}/secrets/:name`, needs: 'administer' } as const;
/** Room for the largest value, with every character escaped. */
const BODY_BYTES = 256 * 1024;

const secretSummary = z.object({ name: z.string(), createdAt: z.iso.datetime(), updatedAt: z.iso.datetime() });

export const secretRoutes: readonly Route[] = [
  route(
    {
      id: 'listSecrets',
      method: 'get',
      path: `${TENANT}/secrets`,
      summary: "List a tenant's stored secrets, by name. No route gives their values.",
      needs: 'operate',
      query: pageQuery,
      answer: pageOf(secretSummary),
    },
    ({ services, tenant, query }) => services.tenants.secrets.list(tenant, query),
  ),
  route(
    {
      ...SECRET,
      id: 'setSecret',
      method: 'put',
      summary: 'Store a secret, or replace its value. Running nodes take it up without a deploy.',
      body: z.strictObject({ value: z.string().meta({ writeOnly: true, description: 'Up to 32 KiB of UTF-8.' }) }),
      maxBytes: BODY_BYTES,
      statuses: [200, 201],
      answer: secretSummary,
    },
    async ({ services, tenant, params, body, response }) => {
      const { summary, isNew } = await services.tenants.secrets.set(tenant, params.name, body.value);
      if (isNew) response.status(201);
      return summary;
    },
  ),
  route(
    { ...SECRET, id: 'deleteSecret', method: 'delete', summary: 'Delete a stored secret.', statuses: [204] },
    ({ services, tenant, params }) => services.tenants.secrets.delete(tenant, params.name),
  ),
];
