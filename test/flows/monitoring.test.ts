import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from '@millrace/client';
import { Redis } from 'ioredis';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startHttp } from '../integration/support/http.ts';
import { apiAt, chain, createTenant, ok, processor } from '../support/fixtures.ts';
import { startRedis } from '../support/redis.ts';
import { CLI, spawnServer, type TestServer } from '../support/server.ts';
import { edges, external, ONCE } from './support.ts';

const SECRET = 'a secret of plain text';
const LOOSE = { maxLagMs: 1e9, minThroughputRecordsPerSec: 0, maxRetryRatePercent: 100, maxReplayRecoveryMs: 1e9 };
const SOON = { timeout: 20_000 };

let store: Awaited<ReturnType<typeof startRedis>>;
let data: string;
let servers: TestServer[];

beforeAll(async () => {
  [store, data] = await Promise.all([startRedis(), mkdtemp(join(tmpdir(), 'millrace-monitoring-'))]);
  const options = { redis: store.url, data, allowEgress: ['127.0.0.1/32'], args: ['--sample-every', '200ms'] };
  const first = await spawnServer(options);
  servers = [first, await spawnServer({ ...options, adminKey: first.adminKey })];
});

afterAll(async () => {
  await Promise.all(servers.map((server) => server.stop()));
  await store.stop();
  await rm(data, { recursive: true });
});

async function newTenant() {
  const tenant = await createTenant(servers[0]);
  const client = createClient({ url: servers[1].url, key: tenant.key }).tenant(tenant.name);
  const cli = (...args) =>
    new Promise((resolve) => {
      const env = { MILLRACE_URL: servers[0].url, MILLRACE_KEY: tenant.key };
      execFile(process.execPath, [CLI, ...args], { env }, (error, stdout) =>
        resolve({ code: error?.code ?? 0, stdout }),
      );
    });
  return { tenant, client, cli };
}

/** A receiver, and the events that it has been sent, verified. */
async function subscribe(client, subscription, reply?) {
  const { origin, requests } = await startHttp(reply);
  const { id } = await client.subscriptions.create({ url: `${origin}/hook?a={{b}}`, secret: SECRET, ...subscription });
  const verifier = new Webhook(SECRET, { format: 'raw' });
  return { id, requests, events: () => requests.map(({ body, headers }) => verifier.verify(body, headers)) };
}

it("delivers one environment's events in order and signed, through failures", async () => {
  const { tenant, client, cli } = await newTenant();
  const statuses = [500, 503];
  const subscription = { events: ['state.transition', 'edge.halted'], environment: 'prod' };
  const { id, requests, events } = await subscribe(client, subscription, () => ({ status: statuses.shift() ?? 204 }));
  const key = { environment: 'prod', dataset: 'orders', pipeline: 'daily', partition: '', runId: '1' };
  await ok(tenant.post('/hub/transitions', { key: { ...key, environment: 'test' }, state: 'RUNNING' }));
  for (const state of ['RUNNING', 'COMPLETED']) await ok(tenant.post('/hub/transitions', { key, state, reason: 'r' }));
  const halting = chain(processor('export default () => { throw 1; }'), { ...ONCE, onExhausted: 'halt' });
  for (const environment of ['test', undefined]) {
    const network = await tenant.deploy({ ...halting, environment }, environment ?? 'anywhere');
    await network.send('x');
    await expect.poll(async () => (await network.edge('intake', 'step1')).state, SOON).toBe('halted');
  }
  await expect.poll(async () => (await client.subscriptions.deliveries(id)).items.length, SOON).toBe(5);
  expect(events().map(({ type, data }) => `${type} ${data.to} ${data.network ?? data.key.environment}`)).toEqual([
    ...Array(3).fill('state.transition RUNNING prod'),
    'state.transition COMPLETED prod',
    'edge.halted step1 anywhere',
  ]);
  expect(events()[3]).toEqual({
    type: 'state.transition',
    timestamp: expect.any(String),
    data: { id: expect.any(String), key, from: 'RUNNING', to: 'COMPLETED', reason: 'r' },
  });
  expect(new Set(requests.map(({ headers }) => headers['webhook-id'])).size).toBe(3);
  expect(requests[0].url.searchParams.get('a')).toBe('{{b}}');
  const { items: log } = await client.subscriptions.deliveries(id);
  expect(log.map(({ delivered }) => delivered)).toEqual([true, true, true, false, false]);

  const listed = await tenant.get('/hub/subscriptions');
  expect(listed.body.items).toMatchObject([{ id, ...subscription, state: 'flowing', pending: 0, failed: 0 }]);
  expect(listed.text + (await tenant.get('/audit')).text).not.toContain(SECRET);
  expect((await client.networks()).items.map(({ name }) => name)).toEqual(['anywhere', 'test']);
  for (const method of ['GET', 'DELETE', 'PUT']) {
    for (const path of [`/networks/~${id}`, `/networks/%7E${id}`]) {
      expect((await tenant.request(method, path)).status).toBe(404);
    }
  }
  expect((await (await createTenant(servers[0])).delete(`/hub/subscriptions/${id}`)).status).toBe(404);
  expect(await client.subscriptions.retry(id)).toEqual({ replayed: 0 });
  expect((await cli('subscriptions', 'list')).stdout).toContain(id);
  await client.subscriptions.delete(id);
  expect((await client.subscriptions.list()).items).toEqual([]);

  const good = { url: 'http://127.0.0.1/', events: ['slo.breach'], secret: 's' };
  for (const bad of [{ url: 'ftp://127.0.0.1/' }, { secret: 'whsec_!' }, { events: ['audit.recorded'] }]) {
    const { status, body } = await tenant.post('/hub/subscriptions', { ...good, ...bad });
    expect([status, body.errors[0].path]).toEqual([422, expect.stringContaining(Object.keys(bad)[0])]);
  }
});

it('announces a breach and a recovery once across two servers, keeps history, and then rests', async () => {
  const { tenant, client, cli } = await newTenant();
  const { events } = await subscribe(client, { events: ['slo.breach', 'slo.recovered'] });
  const file = { ...chain(), environment: 'prod', slo: 'quick' };
  expect((await tenant.put('/networks/main', file)).body.errors).toMatchObject([{ path: 'slo' }]);
  await client.slo.putBudget('quick', { ...LOOSE, maxLagMs: 100 });
  const network = await tenant.deploy(file);
  await expect(client.slo.deleteBudget('quick')).rejects.toMatchObject({ code: 'BUDGET_IN_USE' });

  await network.send('a', 'b', 'c');
  await expect.poll(() => events().length, SOON).toBe(1);
  expect(events()[0]).toMatchObject({ type: 'slo.breach', data: { network: 'main', environment: 'prod' } });
  expect(await cli('slo', 'check')).toEqual({ code: 1, stdout: expect.stringMatching(/main +quick +FAIL +lag/) });
  expect((await apiAt(servers[0].url, tenant.key).get('/metrics')).text).toMatch(/^millrace_slo_breached{.*} 1$/m);
  await network.receive(1);
  await network.receive(2);
  await expect.poll(() => events().length, SOON).toBe(2);
  expect((await cli('slo', 'check', 'main')).code).toBe(0);

  const redis = new Redis(store.url);
  const [due] = (await redis.keys('millrace:{*}:network:main')).map((key) => key.replace('network:main', 'due'));
  await expect.poll(() => redis.zscore(due, 'sample:main'), SOON).toBeNull();
  redis.disconnect();
  expect(events().map(({ type }) => type)).toEqual(['slo.breach', 'slo.recovered']);
  for (const resolution of ['sample', '5m', '1h']) {
    const { items } = await client.network('main').metrics({ resolution, limit: 1000 });
    expect(items.reduce((sum, { processed }) => sum + processed, 0)).toBe(3);
    expect(Math.max(...items.map(({ backlog }) => backlog))).toBe(3);
    expect(Math.max(...items.map(({ latencyMs }) => latencyMs))).toBeGreaterThan(100);
  }
  const { items } = await ok(tenant.get('/hub/metrics?environment=prod&pipeline=main&name=network.lag'));
  expect(items[0]).toMatchObject({ mode: 'STREAMING', unit: 'MILLISECONDS', provider: 'millrace' });
});

it('times the recovery from a replay', async () => {
  const { tenant, client } = await newTenant();
  await client.slo.putBudget('prompt', { ...LOOSE, maxReplayRecoveryMs: 1 });
  const network = await tenant.deploy({ ...chain([], ONCE), slo: 'prompt' }, 'replayed');
  await network.send('a');
  await ok(network.post('/nodes/out/nack', { receipt: (await network.lease()).receipt, error: 'no' }));
  await ok(network.post('/dead-letters/replay', {}));
  const reason = async () => (await client.slo.status()).items[0].reason;
  await expect.poll(reason, SOON).toMatch(/^replay recovery/);
  await network.receive(1);
  await expect.poll(reason, SOON).toBe('within budget');
  const { items } = await client.network('replayed').metrics({ resolution: '1h' });
  expect(items.reduce((sum, { retries }) => sum + retries, 0)).toBe(1);
});

it('evaluates the same over HTTP and from a file', async () => {
  const { tenant, cli } = await newTenant();
  const seen = { lagMs: 6, throughputRecordsPerSec: 0, retryCount: 0, processedRecords: 0, replayRecoveryMs: 0 };
  const request = { observations: [{ profile: 'a', ...seen }], budgets: [{ profile: 'a', ...LOOSE, maxLagMs: 5 }] };
  const answer = { results: [{ profile: 'a', passed: false, reason: 'lag 6 ms is above maxLagMs 5' }], failures: 1 };
  expect(await ok(tenant.post('/hub/slo/evaluate', request))).toEqual(answer);
  const path = join(data, 'observed.json');
  await writeFile(path, JSON.stringify(request));
  expect(await cli('slo', 'check', '--file', path, '--json')).toEqual({
    code: 1,
    stdout: `${JSON.stringify(answer)}\n`,
  });
  const twice = { ...request, budgets: [...request.budgets, ...request.budgets] };
  expect((await tenant.post('/hub/slo/evaluate', twice)).status).toBe(422);
});

it('records lineage from connectors and maps, with no credentials', async () => {
  const { tenant } = await newTenant();
  const login = { dialect: 'postgres', host: 'db.invalid', database: 'shop', user: 'loader', password: 'hunter2' };
  const nodes = {
    tick: external,
    read: { type: 'sql-poll', ...login, table: 'orders', cursor: ['id'] },
    rename: { type: 'map', rename: { cost: 'line.price' }, remove: ['card'] },
    again: { type: 'dedupe' },
    total: { type: 'map', set: { total: 'body.qty * body.line.price' } },
    write: { type: 'sql-write', ...login, table: 'totals', columns: { sum: 'body.total', card: 'body.card' } },
    code: processor('export default (message) => message'),
    post: { type: 'http-request', url: 'https://hooks.invalid/hunter2/{{ body.id }}?token=hunter2' },
  };
  const ways = ['tick read', 'read rename', 'rename again', 'again total', 'total again', 'total write', 'read code'];
  await tenant.deploy({ nodes, edges: edges(...ways, 'code post') }, 'totals');
  const forward = () => tenant.get('/hub/lineage?direction=forward&dataset=postgres://db.invalid:5432/shop.orders');
  await expect.poll(async () => (await forward()).body.datasets.length, SOON).toBe(2);
  const { body, text } = await forward();
  expect(body.edges.map(({ destination, fields, pipeline }) => [destination, pipeline, fields])).toEqual([
    [
      'postgres://db.invalid:5432/shop.totals',
      'totals',
      ['cost', 'qty'].map((source) => ({ source, destination: 'sum', operation: 'compute' })),
    ],
    ['https://hooks.invalid', 'totals', []],
  ]);
  expect(text).not.toMatch(/hunter2|loader/);
});

it('fails, warns and reports as a check says', async () => {
  const { tenant } = await newTenant();
  const unique = {
    type: 'check',
    dataset: 'ids',
    rules: [{ rule: 'unique', path: 'id' }],
    window: '1h',
    threshold: 0.5,
  };
  const positive = { type: 'check', rules: [{ rule: 'range', path: 'id', min: 1 }], onFailure: 'warn' };
  const network = await tenant.deploy(chain([unique, positive], { retry: { attempts: 3, delay: '1ms' } }), 'checked');
  await network.send('{"id":1}', '{"id":1}', '[{"id":1},{"id":0}]');
  const received = await network.receiveMessages(2);
  expect(received.map(({ attributes }) => attributes.qualityScore)).toEqual([1, 0.5]);
  expect(await network.deadLetters()).toMatchObject([{ error: '1 of 1 row failed: unique id (1).', attempts: 3 }]);
  const logs = await ok(network.get('/nodes/step2/logs'));
  expect(logs.items).toMatchObject([{ level: 'warn', text: '1 of 2 rows failed: range id (1).' }]);
  const { items } = await ok(tenant.get('/hub/quality?dataset=ids&pipeline=checked'));
  expect(items.map(({ passed, total }) => `${passed}/${total}`)).toEqual(['1/1', '0/1', '1/2']);
});

it('times the recovery from a restart, which the subscription outlasts', async () => {
  const { tenant, client } = await newTenant();
  const { events } = await subscribe(client, { events: ['slo.breach', 'slo.recovered'] });
  await client.slo.putBudget('prompt', { ...LOOSE, maxReplayRecoveryMs: 1 });
  const network = await tenant.deploy({ ...chain(), slo: 'prompt' }, 'restarted');
  await network.send('a');
  await servers[1].kill();
  await servers[0].restart();
  await expect.poll(() => events()[0]?.data.reason, SOON).toMatch(/^replay recovery/);
  await network.receive(1);
  await expect.poll(() => events().map(({ type }) => type), SOON).toEqual(['slo.breach', 'slo.recovered']);
});
