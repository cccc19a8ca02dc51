import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished } from 'vitest';
import { LOOPBACK, service } from '../faults/support.ts';
import { apiAt, chain, itWith, ok, processor } from '../support/fixtures.ts';
import { startRedis } from '../support/redis.ts';
import { edges, external, numbered, startSink } from './support.ts';

const it = itWith({ allowEgress: LOOPBACK });

const ONCE = { retry: { attempts: 1 } };
const step = (expression, dependsOn = [], more = {}) => ({
  ...processor(`export default async (message, { table, log, fetch }) => ${expression}`),
  dependsOn,
  ...more,
});
const fails = (text) => `{ throw new Error('${text}'); }`;
const piped = (steps, more = {}, edge = {}) => chain({ type: 'pipeline', steps, ...more }, edge);
const runs = async (network) => (await ok(network.get('/nodes/step1/runs?limit=200'))).items.reverse();
const states = async (network) => (await runs(network)).map(({ state }) => state);
const byStep = ({ steps }, field) => Object.fromEntries(steps.map((each) => [each.name, each[field]]));

async function reaches(network, state, nth = 0) {
  await expect.poll(async () => (await runs(network))[nth]?.state).toBe(state);
  return (await runs(network))[nth];
}

function deferred() {
  const made = {};
  made.promise = new Promise((resolve) => Object.assign(made, { resolve }));
  return made;
}

const act = (tenant, { id }, action) => tenant.post(`/hub/runs/${id}/${action}`);

async function grantedFolder(server, tenant) {
  const folder = await mkdtemp(join(tmpdir(), 'millrace-pipeline-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await ok(apiAt(tenant.url, server.adminKey).patch('', { grants: { folders: [folder] } }));
  return folder;
}

/** A step that calls a service of the test's, and fails while that answers false. */
async function asking(answer) {
  const { url, calls } = await service(answer);
  const ask = (name, dependsOn = [], more = {}) =>
    step(
      `{ await table.increment('${name}', 1);
         if (!(await (await fetch('${url}/${name}')).json())) throw new Error('${name} is off');
         return message.body + ' ${name}' + (await table.get('${name}')); }`,
      dependsOn,
      { ...ONCE, timeout: '25s', ...more },
    );
  return { ask, calls };
}

it('refuses cycles, unknown names, faults in steps and contracts that disagree', async ({ tenant }) => {
  const faults = async (steps) =>
    (await tenant.put('/networks/main', piped(steps))).body.errors.map(({ path, detail }) => `${path}: ${detail}`);
  expect(
    await faults({
      a: step('1', ['b']),
      b: step('1', ['a', 'cc']),
      c: { type: 'timer', every: '1m' },
      d: { type: 'processor', code: 'export default (', dependOn: ['a'] },
    }),
  ).toEqual([
    'nodes.step1.steps.b.dependsOn[1]: There is no step called "cc".',
    'nodes.step1.steps.c.type: A node of type timer cannot be a step.',
    'nodes.step1.steps.a.dependsOn: A cycle runs through "a", "b", so none of them could start.',
    'nodes.step1.steps.d.dependOn: There is no field called "dependOn".',
    expect.stringMatching(/^nodes.step1.steps.d.code: /),
  ]);
  const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
  const outputSchema = object({ n: { type: 'string' }, maybe: { type: ['string', 'null'] } });
  const inputSchema = object({ n: { type: 'number' }, maybe: { type: 'string' }, gone: { type: 'string' } });
  const steps = { a: step('1', [], { outputSchema }), off: step('1', ['a'], { disabled: true }) };
  const conflicts = await faults({ ...steps, b: step('1', ['off'], { inputSchema }) });
  expect(conflicts).toHaveLength(3);
  for (const field of ['n', 'maybe', 'gone']) expect(conflicts.join()).toContain(`"${field}"`);
});

it('runs independent steps together, and tells the hub and its hooks', async ({ tenant, deploy }) => {
  const both = deferred();
  const { url, calls } = await service(() => (calls.length === 2 ? both.resolve() : both.promise));
  const meets = (name) => step(`(await fetch('${url}/${name}'), '${name} ' + message.body)`, ['split']);
  const steps = {
    gather: { type: 'batch', as: 'lines', wait: '1h', dependsOn: ['left', 'off'] },
    split: step(`(log('read ' + message.attributes.partition), [message.json().word])`),
    left: meets('left'),
    right: meets('right'),
    off: step(fails('never'), ['right'], { disabled: true }),
  };
  const hooks = [
    { code: `export default () => ${fails('broken observer')}` },
    { on: ['after-run', 'before-run'], code: `export default (m, { log }) => log('hook ' + m.json().run.state)` },
  ];
  const network = await deploy(piped(steps, { partition: '{{ body.day }}', hooks }));
  const { trackingIds } = await network.send('{"day":"d1","word":"w"}');
  expect(await network.receiveMessages(1)).toMatchObject([
    { body: 'left w\nright w\n', attributes: { partition: 'd1' }, parents: trackingIds },
  ]);
  const { id } = await reaches(network, 'COMPLETED');
  const run = await ok(tenant.get(`/hub/runs/${id}/steps`));
  expect(byStep(run, 'received')).toEqual({ split: 1, left: 1, right: 1, off: 0, gather: 2 });
  expect(byStep(run, 'state')).toMatchObject({ off: 'skipped', gather: 'completed' });
  expect(byStep(run, 'logs').split).toMatchObject([{ text: 'read d1' }]);

  const logs = async () => (await ok(network.get('/nodes/step1/logs'))).items.map(({ text }) => text).reverse();
  await expect
    .poll(async () => (await logs()).filter((text) => text.startsWith('hook ')))
    .toEqual(['hook RUNNING', 'hook COMPLETED']);
  expect((await logs()).filter((text) => text.includes('broken observer'))).toHaveLength(10);
  const [told] = (await ok(tenant.get('/hub/runs?pipeline=step1'))).items;
  expect(told).toMatchObject({ id, key: { partition: 'd1' }, history: [{ to: 'RUNNING' }, { to: 'COMPLETED' }] });
  expect((await ok(tenant.get('/hub/metrics?name=step.duration'))).items).toHaveLength(4);
  const { datasets } = await ok(tenant.get('/hub/lineage?dataset=millrace://main/step1/gather'));
  expect(datasets.map((name) => name.split('/').at(-1)).sort()).toEqual(['intake', 'left', 'right', 'split']);
  expect((await tenant.post('/hub/failures', { key: told.key, reason: 'not ours' })).body.code).toBe('RUN_IS_MANAGED');
});

it('resumes after each failure without repeating a step or a table write', async ({ tenant, deploy }) => {
  const off = new Set(['b', 'c']);
  const { ask, calls } = await asking((name) => !off.has(name));
  const network = await deploy(
    piped({ a: ask('a'), b: ask('b', ['a'], { retry: { attempts: 2, delay: '10ms' } }), c: ask('c', ['b']) }),
  );
  await network.send('go');
  const run = await reaches(network, 'FAILED');
  await expect
    .poll(() => ok(tenant.get(`/hub/runs/${run.id}/recovery`)))
    .toMatchObject({ lastCheckpoint: { stage: 'a' }, failedStage: 'b', options: ['resume', 'restart', 'cancel'] });
  off.delete('b');
  expect(await act(tenant, run, 'resume')).toMatchObject({ status: 202, body: { from: 'FAILED', to: 'RETRYING' } });
  expect(await reaches(network, 'FAILED')).toMatchObject({
    failedStep: 'c',
    error: { detail: expect.stringContaining('c is off') },
  });
  expect(await network.deadLetters()).toEqual([]);
  off.delete('c');
  await ok(act(tenant, run, 'resume'));
  expect(await network.receive(1)).toEqual(['go a1 b1 c1']);
  expect(calls).toEqual(['a', 'b', 'b', 'b', 'c', 'c']);
  expect((await act(tenant, run, 'resume')).status).toBe(409);
});

it('refuses a stale checkpoint, and can keep the steps that a change does not touch', async ({ tenant, deploy }) => {
  const { ask, calls } = await asking(() => true);
  const steps = { a: ask('a'), b: ask('b', ['a']), c: ask('c', ['b']), d: step(fails('bug'), ['c'], ONCE) };
  const network = await deploy(piped(steps));
  await network.send('go');
  const run = await reaches(network, 'FAILED');
  await network.redeploy(piped({ ...steps, a: { ...steps.a, description: 'First', position: { x: 1, y: 2 } } }));
  expect(await reaches(network, 'FAILED')).toMatchObject({ changedSteps: [] });
  await network.redeploy(piped({ ...steps, b: { ...steps.b, config: { new: 1 } }, d: step('message', ['c']) }));
  expect(await act(tenant, run, 'resume')).toMatchObject({
    status: 409,
    body: { code: 'PIPELINE_CHANGED', detail: expect.stringContaining('"b", "d"') },
  });
  expect(await ok(tenant.get(`/hub/runs/${run.id}/recovery`))).toMatchObject({
    options: ['resume-unchanged', 'restart', 'cancel'],
    changedSteps: ['b', 'd'],
  });
  await ok(act(tenant, run, 'resume-unchanged'));
  expect(await network.receive(1)).toEqual(['go a1 b2 c2']);
  expect(calls).toEqual(['a', 'b', 'c', 'b', 'c']);
});

it('loses nothing by a restart that a step remembers having seen, or has deleted', async ({
  server,
  tenant,
  deploy,
}) => {
  const folder = await grantedFolder(server, tenant);
  await writeFile(join(folder, 'one.txt'), 'one');
  const steps = {
    poll: { type: 'folder-poll', folder, settle: '0s', after: 'delete' },
    fresh: { type: 'dedupe', key: 'attributes.fileName', dependsOn: ['poll'] },
    load: step(fails('bug'), ['fresh'], ONCE),
  };
  const network = await deploy(piped(steps));
  await network.send('tick');
  const run = await reaches(network, 'FAILED');
  expect([run.failedStep, await readdir(folder)]).toEqual(['load', []]);
  await network.redeploy(piped({ ...steps, load: step('message', ['fresh']) }));
  await ok(act(tenant, run, 'restart'));
  expect(await network.receive(1)).toEqual(['one']);
  expect(byStep(await reaches(network, 'COMPLETED'), 'sent')).toEqual({ poll: 1, fresh: 1, load: 1 });
});

it('polls again, once, a page of several segments', async ({ server, tenant, deploy }) => {
  const folder = await grantedFolder(server, tenant);
  const poll = { type: 'folder-poll', folder, settle: '0s' };
  const network = await deploy(piped({ poll, load: step(fails('bug'), ['poll'], ONCE) }));
  await writeFile(join(folder, 'earlier.txt'), 'earlier');
  await network.send('tick');
  await reaches(network, 'FAILED');
  const names = numbered(20).map((name) => name.padStart(2, '0'));
  for (const name of names) await writeFile(join(folder, name), 'x'.repeat(250_000));
  await network.send('tick');
  const run = await reaches(network, 'FAILED', 1);
  await network.redeploy(piped({ poll, load: step('message.attributes.fileName', ['poll']) }));
  await ok(act(tenant, run, 'restart'));
  expect(byStep(await reaches(network, 'COMPLETED', 1), 'sent')).toEqual({ poll: 20, load: 20 });
  expect(await network.receive(20)).toEqual(names);
});

it('polls again under a new name, if the step keeps its id', async ({ server, tenant, deploy }) => {
  const folder = await grantedFolder(server, tenant);
  await writeFile(join(folder, 'one.txt'), 'one');
  const poll = { type: 'folder-poll', folder, settle: '0s' };
  const network = await deploy(piped({ poll, load: step(fails('bug'), ['poll'], ONCE) }));
  await network.send('tick');
  const run = await reaches(network, 'FAILED');
  await network.redeploy(piped({ extract: { ...poll, id: 'poll' }, load: step('message', ['extract']) }));
  await ok(act(tenant, run, 'resume-unchanged'));
  expect(byStep(await reaches(network, 'COMPLETED'), 'sent')).toEqual({ extract: 1, load: 1 });
  expect(await network.receive(1)).toEqual(['one']);
});

it('polls again without losing the entries of a stream that it has acked', async ({ tenant, deploy }) => {
  const { port, stop } = await startRedis();
  onTestFinished(stop);
  const producer = new Redis(port, '127.0.0.1');
  await producer.xadd('readings', '*', 'text', 'one').finally(() => producer.disconnect());
  const poll = { type: 'redis-stream', host: '127.0.0.1', port, tls: 'off', stream: 'readings', field: 'text' };
  const network = await deploy(piped({ poll, load: step(fails('bug'), ['poll'], ONCE) }));
  await network.send('tick');
  const run = await reaches(network, 'FAILED');
  await network.redeploy(piped({ poll, load: step('message', ['poll']) }));
  await ok(act(tenant, run, 'restart'));
  expect(byStep(await reaches(network, 'COMPLETED'), 'sent')).toEqual({ poll: 1, load: 1 });
  expect(await network.receive(1)).toEqual(['one']);
});

it('stops at a failing check or a broken contract, before the step acts', async ({ tenant, deploy }) => {
  const { node, calls } = await startSink(() => 200);
  const steps = {
    rows: step('message.json()', [], {
      ...ONCE,
      outputSchema: { type: 'object' },
      checks: { after: [{ rule: 'row-count', max: 3 }] },
    }),
    load: {
      ...node,
      dependsOn: ['rows'],
      inputSchema: { required: [], properties: { id: { type: 'integer' } } },
      checks: { before: [{ rule: 'unique', path: 'id' }] },
    },
  };
  const network = await deploy(piped(steps));
  await network.send('[{"id":1},{"id":1}]', '[{},{},{},{}]', '[{"id":1},2]', '[{"id":1},{"id":"x"}]', '[{"id":7}]');
  expect(await network.receive(1)).toEqual(['{"id":7}']);
  expect((await runs(network)).map(({ failedStep, error }) => `${failedStep} ${error?.code}`).slice(0, 4)).toEqual([
    'load QUALITY_CHECK_FAILED',
    'rows QUALITY_CHECK_FAILED',
    'rows CONTRACT_VIOLATED',
    'load CONTRACT_VIOLATED',
  ]);
  expect(calls).toHaveLength(1);
  const [{ key }] = await runs(network);
  const results = async () => (await ok(tenant.get(`/hub/quality?runId=${key.runId}`))).items.map(({ score }) => score);
  await expect.poll(results).toEqual([1, 0.5]);
});

it('waits out an outage with its breaker open, repeats no call, and keeps to a time limit', async ({ deploy }) => {
  const { node, calls } = await startSink(() => ([2, 3, 4].includes(calls.length) ? 'reset' : 200));
  const load = {
    ...node,
    dependsOn: ['rows'],
    retry: { attempts: 1, delay: '10ms' },
    breaker: { failures: 2, successes: 1 },
  };
  const hooks = [{ on: ['breaker'], code: `export default (m, { log }) => log('is ' + m.json().breaker)` }];
  const network = await deploy(piped({ rows: step('["x", "y"]'), load }, { hooks }));
  await network.send('go');
  expect(await network.receive(2)).toEqual(['x', 'y']);
  expect(calls.map(({ body }) => body).join('')).toBe('xyyyy');
  expect(new Set(calls.map(({ key }) => key)).size).toBe(2);
  const { items } = await ok(network.get('/nodes/step1/logs'));
  expect(items.map(({ text }) => text).filter((text) => text.startsWith('is '))).toEqual(['is closed', 'is open']);

  const { ask } = await asking(() => new Promise(() => {}));
  await network.redeploy(piped({ slow: ask('slow', [], { timeLimit: '50ms' }) }));
  await network.send('go');
  expect(await reaches(network, 'FAILED', 1)).toMatchObject({ error: { code: 'STEP_TIMED_OUT' } });
});

it('pauses between steps, blocks later runs when told to, and is not deployed away', async ({ tenant, deploy }) => {
  const held = deferred();
  const { ask, calls } = await asking((name) => (name === 'a' ? held.promise : calls.length > 2));
  const network = await deploy(piped({ a: ask('a'), b: ask('b', ['a']) }, { onFailure: 'block' }));
  await network.send('1', '2');
  await expect.poll(() => calls).toEqual(['a']);
  const [run] = await runs(network);
  await ok(act(tenant, run, 'pause'));
  held.resolve(true);
  await expect.poll(async () => byStep((await runs(network))[0], 'received')).toEqual({ a: 1, b: 0 });
  await ok(act(tenant, run, 'resume'));
  await reaches(network, 'FAILED');
  expect([await states(network), calls]).toEqual([
    ['FAILED', 'PENDING'],
    ['a', 'b'],
  ]);
  expect((await network.delete()).body.detail).toContain('2 in runs that have not completed');
  await ok(act(tenant, run, 'cancel'));
  expect(await network.receive(1)).toEqual(['2 a2 b1']);

  await ok(network.post('/nodes/step1/pause'));
  const { runs: waiting } = await ok(network.post('/nodes/step1/backfill', { from: '1', to: '1' }));
  await ok(network.delete('?discard=true'));
  await expect.poll(async () => (await tenant.get(`/hub/runs/${waiting[0].id}`)).body.state).toBe('CANCELLED');
  await expect.poll(async () => (await ok(tenant.get('/usage'))).used).toMatchObject({ queuedBytes: 0, nodes: 0 });
});

it('starts no endless chain of runs from the events of runs', async ({ tenant, deploy }) => {
  const network = await deploy({
    nodes: {
      heard: { type: 'events', types: ['state.transition', 'pipeline.audit'] },
      intake: external,
      step1: { type: 'pipeline', steps: { name: step('message.source') } },
      out: external,
    },
    edges: edges('heard step1', 'intake step1', 'step1 out'),
  });
  await network.send('go');
  // Two transitions, and the start and the end of the run and of its step.
  expect(await network.receive(7)).toEqual(['intake', ...Array(6).fill('heard')]);
  await expect.poll(async () => (await ok(tenant.get('/hub/runs?state=COMPLETED'))).items).toHaveLength(7);
  expect((await network.status()).nodes.heard).toMatchObject({ sent: 6 });
});

it('backfills partitions in order, and lets parallel steps share a table key', async ({ deploy }) => {
  const adds = step(`{ await table.set('n', ((await table.get('n')) ?? 0) + 1); return null; }`);
  const sum = step(`message.attributes.partition + ' ' + (await table.get('n'))`, ['a', 'b', 'c']);
  const network = await deploy(piped({ a: adds, b: adds, c: step('message'), sum }));
  const fill = (from, to) => network.post('/nodes/step1/backfill', { from, to });
  expect((await ok(fill('2024-02-28', '2024-03-01'))).runs).toHaveLength(3);
  expect(await network.receive(3)).toEqual(['2024-02-28 2', '2024-02-29 4', '2024-03-01 6']);
  for (const range of [
    ['2023-02-29', '2023-03-01'],
    ['2', '1'],
    ['1', '1001'],
    ['2024-01', '2024-01-05'],
    ['', 'x'],
  ])
    expect((await fill(...range)).body.code).toBe('BAD_PARTITION_RANGE');
});

it('routes between steps, and sends many and large outputs once through a narrow edge', async ({ tenant, deploy }) => {
  const steps = {
    rows: step(`[...Array(3000).keys(), 'x'.repeat(300000)].map(String)`),
    route: {
      type: 'router',
      code: 'export default (m) => (m.bytes > 9 ? 2 : 1)',
      routes: { 1: ['small'], 2: ['large'] },
      dependsOn: ['rows'],
    },
    small: step('message', ['route']),
    large: step('message', ['route']),
  };
  const network = await deploy({
    nodes: { intake: external, step1: { type: 'pipeline', steps }, out: external },
    edges: [...edges('intake step1'), { from: 'step1', to: 'out', maxDepth: 1200 }],
  });
  await network.send('go');
  await expect.poll(async () => (await network.edge('step1', 'out')).depth).toBe(1200);
  expect(await runs(network)).toMatchObject([{ state: 'RUNNING', options: ['cancel'] }]);
  expect(await network.receive(3001)).toEqual([...numbered(3000), 'x'.repeat(300_000)]);
  await reaches(network, 'COMPLETED');
  await expect.poll(async () => (await ok(tenant.get('/usage'))).used.queuedBytes).toBe(0);
  expect((await network.edge('step1', 'out')).depth).toBe(0);
});
