import { MillraceError, type Tenant } from '@millrace/engine';
import { HUB_LIMITS } from '@millrace/telemetry';
import type { Request } from 'express';
import { z } from 'zod';
import { jsonIn, readInflatedText } from '../body.ts';
import { HUB, type Route, route, type Services } from '../route.ts';
import { taken } from '../schemas/hub.ts';

const emit = {
  method: 'post',
  needs: 'operate',
  audit: false,
  rawBody: { 'application/json': z.looseObject({}).describe('An OpenLineage event, plain or with gzip.') },
  answer: taken,
} as const;

async function take({ hub, engine }: Services, tenant: Tenant, request: Request): Promise<{ accepted: number }> {
  const text = await readInflatedText(request, HUB_LIMITS.eventBytes);
  await engine.tenant(tenant).turn();
  await hub.tenant(tenant).openLineage(jsonIn(text));
  return { accepted: 1 };
}

export const openLineageRoutes: readonly Route[] = [
  route(
    {
      ...emit,
      id: 'emitOpenLineage',
      // Where emitters post unless they are told otherwise.
      path: '/api/v1/lineage',
      summary: "Take an OpenLineage event, for the key's own tenant.",
      keysTenant: true,
    },
    ({ services, principal, request }) => {
      if (principal.kind === 'key') return take(services, principal.tenant, request);
      throw new MillraceError('NO_TENANT', "The operator's key belongs to no one tenant.", {
        fix: "Use a tenant's key, or post to /v1/tenants/TENANT/hub/openlineage.",
      });
    },
  ),
  route(
    { ...emit, id: 'reportOpenLineage', path: `${HUB}/openlineage`, summary: 'Take an OpenLineage event.' },
    ({ services, tenant, request }) => take(services, tenant, request),
  ),
];
