import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectRedis, defineNode, Engine, MillraceError, openBlobStore } from '@millrace/engine';
import { nodeTypes } from '@millrace/nodes';
import { Tenants } from '@millrace/tenants';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { z } from 'zod';
import { startRedis } from '../support/redis.ts';
import { edges, external, numbered } from './support.ts';

const bad = () => new MillraceError('BAD', 'It is bad.', { fix: 'Mend it.' });
const type = (name, parts) => [name, defineNode({ type: name, summary: name, config: z.looseObject({}), ...parts })];

const types = new Map([
  ...nodeTypes,
  type('pager', {
    cursor: true,
    async process(message, { memory, again }) {
      const at = (await memory.get('cursor')) ?? 0;
      if (at >= Number(message.body)) return [];
      memory.set('cursor', at + 2);
      again(null);
      return [{ body: `${at}` }, { body: `${at + 1}`, rejected: at === 2 ? bad() : undefined }];
    },
  }),
  type('holder', {
    async process(message, { held, config }) {
      const { messages } = await held.add('all', message, { expireAfterMs: config.waitMs });
      if (messages < config.count) return [];
      const from = await held.take('all');
      return [{ body: from.map(({ body }) => body).join(), from }];
    },
    async expire(held, { read }) {
      if (held[0].body === 'bad') throw bad();
      return [{ body: (await Promise.all(held.map(({ body }) => read(body)))).map((text) => text.slice(0, 9)).join() }];
    },
  }),
  type('once', {
    async process(message, { memory }) {
      if (await memory.get(message.body)) return [];
      memory.set(message.body, true, { ttlMs: 1500 });
      return [message];
    },
  }),
  type('failing', { process: () => Promise.reject(bad()) }),
  type('letters', { events: () => ['message.dead-lettered'] }),
]);

const stack = {};
beforeAll(async () => {
  const [store, folder] = [await startRedis(), await mkdtemp(join(tmpdir(), 'millrace-tools-'))];
  const errors = [];
  const log = { info() {}, warn() {}, error: (fields) => errors.push(fields) };
  const redis = await connectRedis(store.url, log);
  const tenants = await Tenants.open({
    redis,
    masterKey: randomBytes(32).toString('base64'),
    adminKey: 'a'.repeat(32),
    allowEgress: [],
  });
  const engine = new Engine({ redis, nodeTypes: types, tenants, blobs: await openBlobStore(folder), log });
  await engine.start();
  Object.assign(stack, { store, folder, redis, tenants, engine, errors });
});
afterAll(async () => {
  await stack.engine.stop();
  await stack.tenants.close();
  stack.redis.disconnect();
  await stack.store.stop();
  await rm(stack.folder, { recursive: true });
  expect(stack.errors).toEqual([]);
});

async function deploy(nodes, wires = edges('in node', 'node out')) {
  const name = `t${randomBytes(6).toString('hex')}`;
  await stack.tenants.create(name);
  const tenant = await stack.tenants.byName(name);
  const network = stack.engine.tenant(tenant).network('n');
  await network.deploy({ nodes: { in: external, out: external, ...nodes }, edges: wires });
  const send = (bodies, node = 'in') => network.node(node).sendBatch(bodies.map((body) => ({ body })));
  async function take(count) {
    const taken = [];
    while (taken.length < count) {
      const { receipt, messages } = await network.node('out').receive({ max: 1000, waitMs: 1000 });
      if (receipt) await network.node('out').ack({ receipt });
      taken.push(...messages);
    }
    return taken;
  }
  const bytes = async () => Number(await stack.redis.hget(`millrace:{${tenant.id}}:usage`, 'bytes'));
  return { network, send, take, bytes };
}

const bodies = (messages) => messages.map(({ body }) => body);

it('runs one message until it has paged to the end, within backpressure, and dead-letters only a bad part', async () => {
  const wires = [...edges('in node'), { from: 'node', to: 'out', maxDepth: 2 }];
  const { network, send, take } = await deploy({ node: { type: 'pager' } }, wires);
  const { trackingIds } = await send(['8']);
  await expect.poll(() => network.node('node').cursor()).toBe(2);
  const parts = await take(7);
  expect(bodies(parts)).toEqual(['0', '1', '2', '4', '5', '6', '7']);
  expect(new Set(parts.map(({ id }) => id)).size).toBe(7);
  expect(parts.map(({ parents }) => parents)).toEqual(Array(7).fill(trackingIds));
  expect((await network.deadLetters.list({})).items).toMatchObject([{ to: 'node', message: { body: '3' } }]);
  await expect.poll(async () => (await network.status()).nodes.node).toMatchObject({ received: 1, filtered: 0 });

  await network.node('node').resetCursor(6);
  await send(['8']);
  expect(bodies(await take(2))).toEqual(['6', '7']);
});

it('holds messages, with their bulk files, until a count or a time, and refuses to drop them', async () => {
  const { network, send, take, bytes } = await deploy({ node: { type: 'holder', count: 3, waitMs: 1000 } });
  const { trackingIds } = await send(['a', 'b', 'c', 'd', 'x'.repeat(300_000)]);
  expect(await take(1)).toMatchObject([{ body: 'a,b,c', parents: trackingIds.slice(0, 3) }]);
  await network.node('node').pause();
  await expect(network.remove()).rejects.toThrow('2 held by nodes');
  await network.node('node').resume();
  expect(await take(1)).toMatchObject([{ body: 'd,xxxxxxxxx', parents: trackingIds.slice(3) }]);
  expect(await bytes()).toBe(0);

  await send(['bad', 'other']);
  const letters = async () => (await network.deadLetters.list({})).items.map(({ message }) => message.body);
  await expect.poll(letters).toEqual(['bad', 'other']);
  await send(['last']);
  await expect.poll(async () => (await network.status()).nodes.node.received).toBe(8);
  await network.remove({ discard: true });
  await expect.poll(bytes).toBe(0);
});

it('ends a group on time while two edges keep adding to it, and loses nothing', async () => {
  const nodes = { other: external, node: { type: 'holder', count: 1e6, waitMs: 10 } };
  const { send, take } = await deploy(nodes, edges('in node', 'other node', 'node out'));
  const feed = async (node) => {
    for (const body of numbered(200, node)) await send([body], node);
  };
  await Promise.all([feed('in'), feed('other')]);
  const all = [];
  while (all.length < 400) all.push(...bodies(await take(1)).flatMap((body) => body.split(',')));
  for (const node of ['in', 'other']) expect(all.filter((body) => body.startsWith(node))).toEqual(numbered(200, node));
});

it('forgets an entry after its time', async () => {
  const { send, take, bytes } = await deploy({ node: { type: 'once' } });
  await send(['a', 'a', 'b']);
  expect(bodies(await take(2))).toEqual(['a', 'b']);
  await expect.poll(bytes).toBe(0);
  await send(['a']);
  expect(bodies(await take(1))).toEqual(['a']);
});

it('announces a dead letter once, and not those of the announcement', async () => {
  const once = { retry: { attempts: 1 } };
  const wires = [{ from: 'in', to: 'node', ...once }, { from: 'alerts', to: 'node', ...once }, ...edges('alerts out')];
  const { network, send, take } = await deploy({ node: { type: 'failing' }, alerts: { type: 'letters' } }, wires);
  await send(['first']);
  await expect.poll(async () => (await network.deadLetters.list({})).items.length).toBe(2);
  await send(['second']);
  expect(bodies(await take(2)).map((body) => JSON.parse(body))).toMatchObject(
    ['first', 'second'].map((body) => ({
      type: 'message.dead-lettered',
      data: { network: 'n', from: 'in', to: 'node', message: { body }, failure: { code: 'BAD' } },
    })),
  );
});
