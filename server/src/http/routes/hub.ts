import type { HubRecord, Tenant } from '@millrace/engine';
import { HUB_LIMITS, hubRecord, hubSchemas } from '@millrace/telemetry';
import { HUB, type Route, route, type Services } from '../route.ts';
import * as shapes from '../schemas/hub.ts';
import { pageQuery } from '../schemas/requests.ts';
import { pageOf } from '../schemas/responses.ts';

const look = { method: 'get', needs: 'read' } as const;
const tell = {
  method: 'post',
  needs: 'operate',
  audit: false,
  headers: shapes.onceHeaders,
  maxBytes: HUB_LIMITS.requestBytes,
  answer: shapes.taken,
} as const;

interface Call<Item> {
  services: Services;
  tenant: Tenant;
  body: Item | Item[];
  headers: { 'Idempotency-Key'?: string };
}

async function keep<Item>(call: Call<Item>, recordOf: (item: Item) => HubRecord): Promise<{ accepted: number }> {
  const { services, tenant, body, headers } = call;
  const key = headers['Idempotency-Key'];
  const records = (Array.isArray(body) ? body : [body]).map((item, index) => ({
    id: key && `${key}:${index}`,
    ...recordOf(item),
  }));
  await services.hub.tenant(tenant).keep(records);
  return { accepted: records.length };
}

export const hubRoutes: readonly Route[] = [
  route(
    {
      ...tell,
      id: 'reportMetrics',
      path: `${HUB}/metrics`,
      summary: 'Store a metric, or a list of them.',
      body: shapes.oneOrMany(hubSchemas.metric),
    },
    (call) => keep(call, (data) => ({ type: 'metric', data })),
  ),
  route(
    {
      ...look,
      id: 'listMetrics',
      path: `${HUB}/metrics`,
      summary: 'List metrics in order of time.',
      query: shapes.metricQuery,
      answer: pageOf(shapes.metric),
    },
    ({ services, tenant, query }) => services.hub.tenant(tenant).metrics(query),
  ),
  route(
    {
      ...tell,
      id: 'reportLineage',
      path: `${HUB}/lineage`,
      summary: 'Store an edge from one dataset to another, or a list of them.',
      body: shapes.oneOrMany(hubSchemas.lineage),
    },
    (call) => keep(call, (data) => ({ type: 'lineage', data })),
  ),
  route(
    {
      ...look,
      id: 'getLineage',
      path: `${HUB}/lineage`,
      summary: 'Follow a dataset, or one of its fields, backward or forward.',
      query: shapes.lineageQuery,
      answer: shapes.lineage,
    },
    ({ services, tenant, query }) => services.hub.tenant(tenant).lineage(query),
  ),
  route(
    {
      ...look,
      id: 'listLineageEdges',
      path: `${HUB}/lineage/edges`,
      summary: 'List every edge between datasets.',
      query: pageQuery,
      answer: pageOf(shapes.edge),
    },
    ({ services, tenant, query }) => services.hub.tenant(tenant).lineageEdges(query),
  ),
  route(
    {
      ...tell,
      id: 'reportQuality',
      path: `${HUB}/quality`,
      summary: "Store a quality result, or a list of them. One below a contract's threshold raises quality.breach.",
      body: shapes.oneOrMany(hubSchemas.quality),
    },
    (call) => keep(call, (data) => ({ type: 'quality', data })),
  ),
  route(
    {
      ...look,
      id: 'listQuality',
      path: `${HUB}/quality`,
      summary: 'List quality results in order of time.',
      query: shapes.qualityQuery,
      answer: pageOf(shapes.qualityResult),
    },
    ({ services, tenant, query }) => services.hub.tenant(tenant).quality(query),
  ),
  route(
    {
      ...tell,
      id: 'reportRecords',
      path: `${HUB}/records`,
      summary: 'Store records of any type, in order, as a hub node does.',
      body: shapes.oneOrMany(hubRecord),
    },
    (call) => keep(call, (record) => record),
  ),
];
