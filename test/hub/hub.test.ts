import { expect } from 'vitest';
import { everyItem } from '../../client/src/index.ts';
import { expectProblem } from '../api/support.ts';
import { it, printed, refused } from '../cli/support.ts';
import { apiAt, createTenant, ok } from '../support/fixtures.ts';
import { hubOf, KEY, listenFor } from './support.ts';

const MAY_BECOME = {
  PENDING: ['RUNNING', 'FAILED', 'CANCELLED'],
  RUNNING: ['PAUSED', 'RETRYING', 'COMPLETED', 'FAILED', 'CANCELLED'],
  PAUSED: ['RUNNING', 'CANCELLED'],
  RETRYING: ['RUNNING', 'FAILED', 'CANCELLED'],
  FAILED: ['RETRYING', 'CANCELLED'],
  COMPLETED: [],
  CANCELLED: [],
};

const metric = (fields = {}) => ({
  environment: 'prod',
  pipeline: 'p',
  name: 'rows',
  value: 1,
  unit: 'COUNT',
  ...fields,
});

async function all(list, query) {
  const items = [];
  for await (const item of everyItem((page) => list({ ...query, ...page }))) items.push(item);
  return items;
}

it('allows exactly the transitions of the table', async ({ server, tenant }) => {
  const hub = hubOf(server, tenant);
  const states = Object.keys(MAY_BECOME);
  const check = async (from, to) => {
    const key = { ...KEY, runId: `${from} ${to}` };
    for (const state of from === 'PENDING' ? [] : ['RUNNING', from]) await hub.transitionState(key, state);
    const allowed = from === to || MAY_BECOME[from].includes(to);
    expect(await hub.transitionState(key, to)).toMatchObject(
      allowed ? { success: true, from, to } : { success: false, message: `Invalid transition from ${from} to ${to}` },
    );
  };
  await Promise.all(states.flatMap((from) => states.map((to) => check(from, to))));
  expect(await all(hub.queryRuns, { pipeline: KEY.pipeline, state: 'COMPLETED', limit: 3 })).toHaveLength(8);
  expect(await all(hub.queryRuns, { runId: 'PENDING COMPLETED' })).toEqual([]);
});

it('lets one of racing transitions win, and announces only that', async ({ server, tenant }) => {
  const [hub, heard] = [hubOf(server, tenant), await listenFor(tenant, 'state.transition')];
  await Promise.all(Array.from({ length: 10 }, () => hub.transitionState(KEY, 'RUNNING')));
  const rivals = await Promise.all(['COMPLETED', 'CANCELLED'].map((state) => hub.transitionState(KEY, state)));
  const winners = rivals.filter(({ success }) => success);
  expect(winners).toHaveLength(1);
  await hub.transitionState({ ...KEY, runId: 'next' }, 'FAILED');
  expect((await heard(3)).map(({ to }) => to)).toEqual(['RUNNING', winners[0].to, 'FAILED']);
  expect((await hub.getRun(KEY)).history).toHaveLength(2);
  expectProblem(await (await createTenant(server)).get(`/hub/runs/${winners[0].id}`), 404);
});

it('gives an outside run what it needs to recover', async ({ server, tenant, cli }) => {
  const hub = hubOf(server, tenant);
  const { id } = await hub.transitionState(KEY, 'RUNNING');
  await hub.persistCheckpoint({ key: KEY, stage: 'extract', position: { offset: 7 }, timestamp: 2000 });
  await hub.persistCheckpoint({ key: KEY, stage: 'extract', position: { offset: 3 }, timestamp: 1000 });
  expectProblem(await tenant.post(`/hub/runs/${id}/resume`), 409);
  for (const _repeat of [1, 2])
    await hub.persistFailure({ key: KEY, stage: 'load', reason: 'Disk full' }, { idempotencyKey: 'once' });
  await hub.transitionState(KEY, 'FAILED');
  expect(await hub.getRecoveryMetadata(KEY)).toEqual({
    lastCheckpoint: { stage: 'extract', position: { offset: 7 }, timestamp: 2000 },
    failedStage: 'load',
    failureReason: 'Disk full',
    retryCount: 0,
    options: ['resume', 'restart', 'cancel'],
  });
  expect((await hub.getRun(id)).failures).toHaveLength(1);
  expect(await printed(cli(`runs show ${id}`))).toMatch(/failure +load: Disk full\n.*FAILED/);
  expect(await tenant.post(`/hub/runs/${id}/resume`)).toMatchObject({ status: 202, body: { to: 'RETRYING' } });
  await hub.transitionState(KEY, 'FAILED', 'Out of memory');
  await hub.restartRun(id);
  expect(await hub.getRecoveryMetadata(id)).toEqual({
    lastCheckpoint: null,
    failedStage: null,
    failureReason: 'Out of memory',
    retryCount: 2,
    options: ['cancel'],
  });
  await hub.cancelRun(KEY);
  expect(await printed(cli('runs list --state cancelled'))).toContain(id);
});

it('filters metrics, and pages them stably while more arrive', async ({ server, tenant, cli }) => {
  const hub = hubOf(server, tenant);
  const stored = Array.from({ length: 240 }, (_, value) =>
    metric({
      value,
      environment: `e${value % 2}`,
      pipeline: `p${value % 3}`,
      name: `n${value % 5}`,
      runId: `r${value % 7}`,
      dataset: `d${value % 11}`,
      timestamp: 1000 + Math.floor(value / 50),
    }),
  );
  for (const _repeat of [1, 2]) await hub.persistMetric(stored, { idempotencyKey: 'batch' });
  const filters = Object.entries({ environment: 'e1', pipeline: 'p1', name: 'n1', runId: 'r1', dataset: 'd1' });
  for (let chosen = 0; chosen < 2 ** filters.length; chosen++) {
    const filter = filters.filter((_, bit) => chosen & (1 << bit));
    const expected = stored.filter((each) => filter.every(([field, value]) => each[field] === value));
    expect(await all(hub.queryMetrics, { ...Object.fromEntries(filter), limit: 17 })).toMatchObject(expected);
  }
  const window = { from: 1001, to: 1002, limit: 30 };
  expect(await all(hub.queryMetrics, { ...window, order: 'newest' })).toMatchObject(stored.slice(50, 150).reverse());
  const first = await hub.queryMetrics(window);
  await hub.persistMetric(metric({ timestamp: 1000 }));
  expect((await hub.queryMetrics({ ...window, cursor: first.next })).items).toMatchObject(stored.slice(80, 110));
  expect(await printed(cli('metrics n4 --limit 1'))).toMatch(/n4 +239 +COUNT/);

  for (const wrong of [{ unit: 'ms' }, { value: '1' }, { timestamp: 1.7e15 }, { tags: { a: 1 } }, { mode: 'batch' }]) {
    const reply = await tenant.post('/hub/metrics', [metric({ name: 'unstored' }), metric(wrong)]);
    expectProblem(reply, 422);
    expect(reply.body.detail).toContain(`[1].${Object.keys(wrong)}`);
  }
  expect(await all(hub.queryMetrics, { name: 'unstored' })).toEqual([]);
  expectProblem(await tenant.get('/hub/metrics?cursor=nonsense'), 400);
  expectProblem(await tenant.get('/hub/metrics?pipline=p'), 422);
});

it('drops the oldest of the largest kind to stay within its quota', async ({ server, tenant }) => {
  const [hub, operator] = [hubOf(server, tenant), apiAt(tenant.url, server.adminKey)];
  const used = async () => (await ok(tenant.get('/usage'))).used.telemetryBytes;
  await ok(operator.patch('', { quota: { telemetryBytes: 100_000 } }));
  await hub.transitionState(KEY, 'RUNNING');
  for (let value = 0; value < 20; value++) await hub.persistMetric(Array(10).fill(metric({ value })));
  const values = (await all(hub.queryMetrics, {})).map(({ value }) => value);
  expect([values.includes(0), values.at(-1)]).toEqual([false, 19]);
  expect(await used()).toSatisfy((bytes) => bytes > 90_000 && bytes <= 100_000);
  expect(await hub.getRun(KEY)).toMatchObject({ state: 'RUNNING' });
  await ok(operator.patch('', { quota: { telemetryBytes: 0 } }));
  await hub.persistMetric(metric());
  expect(await used()).toBe(0);
});

it('follows lineage by dataset and by field, both ways and round a cycle', async ({ server, tenant, cli }) => {
  const hub = hubOf(server, tenant);
  const edge = (source, destination, ...pairs) => ({
    source,
    destination,
    fields: pairs.map((pair) => ({ source: pair[0], destination: pair[1] })),
  });
  const edges = [edge('raw', 'clean', 'ab', 'xy'), edge('rates', 'clean', 'ry'), edge('clean', 'report', 'bc')];
  await hub.persistLineage([...edges, ...edges, edge('report', 'raw', 'ca'), edge('else', 'where')]);
  const reached = async (query) => (await hub.queryLineage(query)).datasets;
  expect(await reached({ dataset: 'report' })).toEqual(['clean', 'raw', 'rates', 'report']);
  expect(await reached({ dataset: 'report', depth: 1 })).toEqual(['clean']);
  expect(await reached({ dataset: 'rates', direction: 'forward' })).toEqual(['clean', 'report', 'raw']);
  expect(await reached({ dataset: 'rates', direction: 'forward', field: 'r' })).toEqual(['clean']);
  expect(await reached({ dataset: 'unknown' })).toEqual([]);
  expect((await hub.queryLineage({ dataset: 'report', field: 'c' })).edges).toMatchObject([
    edge('clean', 'report', 'bc'),
    edge('raw', 'clean', 'ab'),
    edge('report', 'raw', 'ca'),
  ]);
  expect((await hub.listLineageEdges()).items).toHaveLength(5);
  expect(await printed(cli('lineage rates --forward --field r'))).toMatch(/rates +clean *\n +r +y/);
});

it('keeps contracts as message types, and refuses a breaking change by either route', async ({
  server,
  tenant,
  cli,
}) => {
  const [hub, heard] = [hubOf(server, tenant), await listenFor(tenant, 'quality.breach')];
  const schemaOf = (type) => ({ type: 'object', properties: { amount: { type } } });
  const quality = { minScore: 0.99, rules: { unique: 1 } };
  await ok(tenant.put('/types/orders', { schema: schemaOf('number'), enforce: true }));
  expect(await hub.setContract('orders', { schema: schemaOf('number'), quality })).toEqual({ version: 2 });
  expect(await ok(tenant.get('/types/orders'))).toMatchObject({ version: 2, enforce: true, quality });

  const result = { dataset: 'orders', total: 100, passed: 99 };
  await hub.persistQualityResult([
    result,
    { ...result, dataset: 'other', passed: 0 },
    { ...result, passed: 98 },
    { ...result, rules: [{ name: 'unique', passed: 99, failed: 1 }] },
  ]);
  expect((await heard(2)).map(({ breaches }) => breaches)).toEqual([
    [{ contract: 'orders', version: 2, rule: null, score: 0.98, minScore: 0.99 }],
    [{ contract: 'orders', version: 2, rule: 'unique', score: 0.99, minScore: 1 }],
  ]);
  expectProblem(await tenant.post('/hub/quality', { ...result, failed: 2 }), 422);

  const detail = 'The field "amount" was number, and is now string.';
  const breaking = { schema: schemaOf('string') };
  for (const path of ['/types/orders', '/hub/contracts/orders']) {
    const reply = await tenant.put(path, breaking);
    expectProblem(reply, 409, 'BREAKING_CHANGE');
    expect(reply.body.errors).toEqual([{ path: 'schema.amount', detail }]);
  }
  const input = JSON.stringify(breaking);
  expect(await refused(cli('contracts set orders -', { input }))).toContain(detail);
  await printed(cli('contracts set orders - --force', { input }));
  expect(await hub.getContract('orders', 2)).toMatchObject({ schema: schemaOf('number'), quality, breaking: [] });
  const { items } = await hub.getContractHistory('orders');
  expect(items).toMatchObject([{ version: 3, breaking: [{ detail }] }, { version: 2 }, { version: 1 }]);
  expect((await hub.listContracts()).items).toEqual([items[0]]);

  const rivals = ['string', 'number'].map((type) => tenant.put('/hub/contracts/raced', { schema: schemaOf(type) }));
  expect((await Promise.all(rivals)).map(({ status }) => status).sort()).toEqual([201, 409]);
});

it('dead-letters only the messages that a hub node cannot store', async ({ server, tenant, deploy }) => {
  const network = await deploy({
    nodes: { intake: { type: 'external' }, hub: { type: 'hub', as: 'metric' } },
    edges: [{ from: 'intake', to: 'hub', retry: { attempts: 1 } }],
  });
  const bodies = [metric(), metric({ value: null }), [metric({ value: 2 }), metric({ value: 3 })]];
  await network.send(...bodies.map((body) => JSON.stringify(body)), '{', JSON.stringify(metric({ value: 4 })));
  await expect.poll(() => network.edge('intake', 'hub')).toMatchObject({ depth: 0, deadLetters: 2 });
  expect((await hubOf(server, tenant).queryMetrics()).items.map(({ value }) => value)).toEqual([1, 2, 3, 4]);
});
