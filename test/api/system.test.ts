import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { apiAt, chain, createTenant, it, ok } from '../support/fixtures.ts';
import { startRedis } from '../support/redis.ts';
import { spawnServer } from '../support/server.ts';
import { expectProblem, routesOf } from './support.ts';

const PREFIXES = [
  ['X', 'N/nodes/{node}'],
  ['E', 'N/edges/{from}/{to}'],
  ['N', 'T/networks/{network}'],
  ['T', '/v1/tenants/{tenant}'],
];

it('describes in /openapi.json exactly the routes of the manual', async ({ server }) => {
  const manual = await readFile(new URL('../../docs/http-api.md', import.meta.url), 'utf8');
  const listed = [...manual.matchAll(/^\| `(GET|POST|PUT|PATCH|DELETE) ([^`?]+)/gm)].map(
    ([, method, path]) => `${method} ${PREFIXES.reduce((text, [short, long]) => text.replace(short, long), path)}`,
  );
  const routes = await routesOf(server);
  expect(routes.map(({ method, template }) => `${method} ${template}`).sort()).toEqual(listed.sort());
  expect(new Set(routes.map(({ operationId }) => operationId)).size).toBe(routes.length);
});

it('describes requests and answers as they are', async ({ server, tenant, deploy }) => {
  const file = chain();
  file.nodes.poller = { type: 'http-poll', url: 'https://example.com/never-polled' };
  const failing = { type: 'map', remove: ['day'], checks: { before: [{ rule: 'not-null', path: 'day' }] } };
  file.nodes.job = { type: 'pipeline', steps: { failing } };
  const network = await deploy({ ...file, traces: { keepBodies: true } });
  const [own] = (await ok(network.post('/nodes/job/backfill', { from: '1', to: '1' }))).runs;
  await expect.poll(async () => (await ok(tenant.get(`/hub/runs/${own.id}/steps`))).state).toBe('FAILED');
  await ok(network.post('/nodes/poller/cursor/reset', { cursor: { id: '7' } }));
  await network.send('a', { body: 'b', group: 'g', attributes: { n: 1 } });
  const [{ trackingId }] = (await ok(tenant.get('/traces?attribute=n&value=1'))).items;
  const [{ kept: hop }] = (await ok(tenant.get(`/traces/${trackingId}`))).hops;
  await ok(network.post('/edges/intake/out/skip'));
  const [{ id }] = await network.deadLetters();
  await ok(tenant.put('/types/order', { schema: { type: 'object' }, sample: '{}', enforce: true }));
  await ok(tenant.put('/functions/pass', { code: 'export default (message) => message' }));
  await ok(tenant.put('/links/to/another'));
  const about = { environment: 'prod', dataset: 'order', pipeline: 'daily', runId: '1' };
  const run = await ok(tenant.post('/hub/transitions', { key: about, state: 'FAILED' }));
  await ok(tenant.put('/hub/contracts/order?force=true', { schema: {}, quality: { minScore: 1 } }));
  await ok(
    tenant.post('/hub/records', [
      { type: 'checkpoint', data: { key: about, stage: 'load', position: { offset: 1 } } },
      { type: 'failure', data: { key: about, reason: 'No room' } },
      { type: 'metric', data: { ...about, name: 'rows', value: 1, unit: 'COUNT' } },
      { type: 'lineage', data: { source: 'raw', destination: 'order' } },
      { type: 'quality', data: { ...about, total: 2, passed: 1, rules: [{ name: 'unique', passed: 1, failed: 1 }] } },
    ]),
  );
  const hook = await ok(
    tenant.post('/hub/subscriptions', { url: server.url, events: ['slo.breach'], secret: 'a'.repeat(32) }),
  );
  const hubPath = (path) =>
    path
      .replace(`/subscriptions/${id}`, `/subscriptions/${hook.id}`)
      .replace(`/runs/${id}/steps`, `/runs/${own.id}/steps`)
      .replace(/traces$/, '$&?attribute=n&value=1')
      .replace('/out/runs', '/job/runs')
      .replace(`/runs/${id}`, `/runs/${run.id}`)
      .replace('/contracts/1', '/contracts/order')
      .replace(/hub\/lineage$/, '$&?dataset=order');
  const names = { tenant: tenant.name, network: 'main', node: 'out', from: 'intake', to: 'out', id };
  const routes = await routesOf(server, { ...names, trackingId, hop, type: 'order', function: 'pass' });
  const schemaOf = ({ content }) => z.fromJSONSchema(content['application/json'].schema);
  for (const { method, path, operationId, responses } of routes) {
    if (method !== 'GET' || ['getBulk', 'watchNetwork', 'getPrometheusMetrics'].includes(operationId)) continue;
    const answer = await ok(
      apiAt(server.url, server.adminKey).get(hubPath(path).replace('/out/cursor', '/poller/cursor')),
    );
    expect(schemaOf(responses[200]).safeParse(answer).error, operationId).toBeUndefined();
  }
  const batch = schemaOf(routes.find(({ operationId }) => operationId === 'sendBatch').requestBody);
  const fits = (message) => batch.safeParse({ messages: [message] }).success;
  expect([{ body: 'a', attributes: { n: 1 } }, { body: 1 }, {}].map(fits)).toEqual([true, false, false]);
});

it('lists the node types with the schemas of their fields', async ({ server, tenant }) => {
  const { items } = await ok(apiAt(server.url, tenant.key).get('/v1/node-types'));
  const schemas = Object.fromEntries(items.map(({ type, schema }) => [type, schema]));
  expect(schemas).toMatchObject({
    processor: { properties: { code: { type: 'string' } } },
    router: { properties: { routes: { type: 'object' } } },
    timer: { properties: { cron: { type: 'string' } } },
    external: { type: 'object' },
  });
});

it('answers a wrong path or method with a problem', async ({ server, tenant }) => {
  expectProblem(await apiAt(server.url).get('/v2/nothing'), 404, 'ROUTE_NOT_FOUND');
  expectProblem(await tenant.get('/networks/%zz'), 400, 'MALFORMED_URL');
  const reply = await tenant.get('/networks/main/nodes/out/receive');
  expectProblem(reply, 405);
  expect(reply.headers.get('allow')).toBe('POST');
});

it('answers with a problem even what is not HTTP, or has too many headers', async ({ server }) => {
  expectProblem(await apiAt(server.url).get('/healthz', { padding: 'a'.repeat(20_000) }), 431, 'HEADERS_TOO_LARGE');
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
  socket.write('GET /a b HTTP/1.1\r\n\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 400 .*application\/problem\+json.*"code":"MALFORMED_HTTP"/s);
});

test('answers 503 while Redis is down, and takes the resend once it is back', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const server = await spawnServer({ redis: redis.url });
  onTestFinished(() => server.stop());
  const root = apiAt(server.url, server.adminKey);
  const network = await (await createTenant(server)).deploy(chain());
  const send = () => network.post('/nodes/intake/messages', 'a', { 'idempotency-key': 'k' });

  await redis.kill();
  const refusals = [send(), network.post('/nodes/out/receive'), network.get('/status'), root.get('/v1/tenants')];
  for (const reply of await Promise.all([...refusals, root.get('/readyz')])) {
    expectProblem(reply, 503);
    expect(reply.headers.get('retry-after')).toMatch(/^[1-9]\d*$/);
  }
  await ok(root.get('/healthz'));

  await redis.restart();
  await expect.poll(async () => (await root.get('/readyz')).status).toBe(200);
  await ok(send());
  expect((await network.lease()).messages).toMatchObject([{ body: 'a' }]);
});
