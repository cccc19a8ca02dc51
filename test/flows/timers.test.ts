import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { chain, it, ok } from '../support/fixtures.ts';
import { nodeStatus, passOn } from './support.ts';

function timed(timer: object, steps = [], edge = {}) {
  const file = chain(steps, edge);
  file.nodes.intake = { type: 'timer', ...timer };
  return file;
}

const ticks = async (network, count: number) =>
  (await network.receive(count)).map((body) => Date.parse(JSON.parse(body).scheduledAt));
const gaps = (times: number[]) => times.slice(1).map((time, index) => time - times[index]);
const nextTick = async (network) => Date.parse((await nodeStatus(network, 'intake')).nextTickAt);

it('ticks exactly one period apart, from one period after its deploy and through the next', async ({ deploy }) => {
  const timer = { every: '100ms', missed: 'all' };
  const network = await deploy(timed(timer));
  const startedAt = Date.parse((await nodeStatus(network, 'intake')).startedAt);
  const before = await ticks(network, 3);
  await network.redeploy(timed({ ...timer, position: { x: 1, y: 1 } }, [], { lanes: 2 }));
  expect(gaps([startedAt, ...before, ...(await ticks(network, 5))])).toEqual(Array(8).fill(100));
});

it('piles up no ticks behind a function that is held up, but keeps all for an External node', async ({ deploy }) => {
  const file = timed({ every: '100ms' }, [passOn]);
  file.nodes.clock = { type: 'external' };
  file.edges.push({ from: 'intake', to: 'clock' });
  file.nodes.step1.code = `export default () => { throw new Error('held up'); }`;
  const network = await deploy({ ...file, edges: file.edges.map((edge) => ({ ...edge, retry: { delay: '1m' } })) });
  await expect.poll(async () => (await network.edge('intake', 'clock')).depth).toBeGreaterThan(10);
  expect((await network.edge('intake', 'step1')).depth).toBeLessThanOrEqual(2);
});

it('piles up no ticks when several come due at once', async ({ deploy }) => {
  const network = await deploy(timed({ every: '100ms' }, [passOn]));
  await ok(network.post('/nodes/intake/pause'));
  await ok(network.post('/nodes/step1/pause'));
  await ok(network.post('/edges/intake/step1/purge'));
  const pausedAt = Date.now();
  await sleep(600);
  await ok(network.post('/nodes/intake/resume'));
  await expect.poll(() => nextTick(network)).toBeGreaterThan(pausedAt + 600);
  expect((await network.edge('intake', 'step1')).depth).toBeLessThanOrEqual(2);
});

it('with `missed: all` waits for room on a full edge, and leaves out no tick', async ({ deploy }) => {
  const network = await deploy(timed({ every: '100ms', missed: 'all' }, [], { maxDepth: 2 }));
  await expect.poll(async () => Date.now() - (await nextTick(network))).toBeGreaterThan(500);
  expect((await network.edge()).depth).toBe(2);
  expect(gaps(await ticks(network, 8))).toEqual(Array(7).fill(100));
});

it.concurrent.for([
  ['all', [0, 1, 2]],
  ['once', [1, 2]],
  ['skip', [2]],
])('with `missed: %s` follows its rule for two ticks missed in a pause', async ([missed, sent], { deploy, expect }) => {
  const period = 3000;
  const network = await deploy(timed({ every: `${period}ms`, missed }));
  const first = await nextTick(network);
  await ok(network.post('/nodes/intake/pause'));
  // A tick counts as missed once it is a second late.
  await sleep(first + period + 1100 - Date.now());
  expect((await network.edge()).depth).toBe(0);
  await ok(network.post('/nodes/intake/resume'));
  expect(await ticks(network, sent.length)).toEqual(sent.map((index) => first + index * period));
});

it('fires now without moving its schedule, unless its edge is full', async ({ deploy }) => {
  const network = await deploy(timed({ every: '1h' }, [], { maxDepth: 1 }));
  const next = await nextTick(network);
  await ok(network.post('/nodes/intake/fire'));
  expect((await network.post('/nodes/intake/fire')).status).toBe(429);
  expect((await ticks(network, 1))[0]).toBeLessThan(next);
  expect(await nextTick(network)).toBe(next);
});
