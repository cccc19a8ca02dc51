import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { chain, it, ok, processor } from '../support/fixtures.ts';
import { depths, edges, external, nodeStatus, numbered, passOn } from './support.ts';

const WEBHOOKS = new URL('../../../shared/data/github-webhooks/', import.meta.url);

it('takes GitHub payloads through a Processor and a Bitmap Router, right and in order', async ({ deploy, skip }) => {
  skip(!existsSync(WEBHOOKS), 'The GitHub payloads are not in ../shared/data.');
  const names = readdirSync(WEBHOOKS).filter((name) => name.endsWith('.json'));
  const files = names.map((name) => readFileSync(new URL(name, WEBHOOKS)));
  expect(files).toHaveLength(40);
  const network = await deploy({
    nodes: {
      intake: { type: 'external', sends: 'json' },
      tag: processor(`export default (message) => {
        const event = message.json();
        return { event, created: event.action === 'created', inRepository: 'repository' in event };
      }`),
      triage: {
        type: 'router',
        code: 'export default (message) => (message.json().created ? 1 : 0) | (message.json().inRepository ? 2 : 0)',
        routes: { '0b11': ['created'], '0b10': ['repositories'] },
      },
      created: external,
      repositories: external,
    },
    edges: edges('intake tag', 'tag triage', 'triage created', 'triage repositories'),
  });
  const sent = [];
  for (const file of files) {
    const { trackingIds } = await ok(network.post('/nodes/intake/messages', file));
    sent.push({ trackingId: trackingIds[0], event: JSON.parse(file.toString()) });
  }
  const repositories = sent.filter(({ event }) => 'repository' in event);
  const created = repositories.filter(({ event }) => event.action === 'created');
  expect(created.length).toBeGreaterThan(0);
  for (const [node, expected] of Object.entries({ created, repositories })) {
    const received = await network.receiveMessages(expected.length, node);
    expect(received.map(({ trackingId, body }) => ({ trackingId, event: JSON.parse(body).event }))).toEqual(expected);
  }
  await expect
    .poll(() => nodeStatus(network, 'triage'))
    .toMatchObject({ received: 40, filtered: 40 - repositories.length, failed: 0 });
  expect(await depths(network)).toEqual([0, 0, 0, 0]);
});

it('routes JSON byte for byte, and keeps the digits of a long number when a field is added', async ({ deploy }) => {
  const body = '{"id":9007199254740993,"amt":100.10}';
  const network = await deploy({
    nodes: {
      intake: external,
      triage: { type: 'router', bits: [{ path: 'amt', gte: 100 }], routes: { 1: ['out', 'stamp'] } },
      stamp: processor('export default (message) => ({ ...message.json(), seen: true })'),
      out: external,
      stamped: external,
    },
    edges: edges('intake triage', 'triage out', 'triage stamp', 'stamp stamped'),
  });
  await network.send(body);
  expect(await network.receive(1)).toEqual([body]);
  expect(await network.receive(1, 'stamped')).toEqual([
    expect.stringMatching(/^{"id":9007199254740993,"amt":100\.10?,"seen":true}$/),
  ]);
});

it('keeps a tracking id across hops, and gives the parts of a split new ones', async ({ deploy }) => {
  const split = processor(`export default (message) => message.body.includes(',') ? message.body.split(',') : message`);
  const network = await deploy(chain([split, processor('export default (message) => message.body.toUpperCase()')]));
  const traits = { group: 'g', attributes: { shop: 7 } };
  const { trackingIds } = await network.send({ body: 'a,b', ...traits }, 'c', 'd,d');
  const received = await network.receiveMessages(5);
  expect(received).toMatchObject([
    { body: 'A', parents: [trackingIds[0]], source: 'step2', ...traits },
    { body: 'B', parents: [trackingIds[0]], ...traits },
    { body: 'C', parents: [], trackingId: trackingIds[1], group: null },
    { body: 'D', parents: [trackingIds[2]] },
    { body: 'D', parents: [trackingIds[2]] },
  ]);
  expect(new Set([...trackingIds, ...received.map(({ trackingId }) => trackingId)]).size).toBe(7);
  expect(new Set(received.map(({ id }) => id)).size).toBe(5);
});

it('treats an array of one as a split, and an empty one as filtered', async ({ deploy }) => {
  const network = await deploy(chain(processor('export default (message) => message.json()')));
  const { trackingIds } = await network.send('[]', 'null', '["only"]');
  expect(await network.receiveMessages(1)).toMatchObject([{ body: 'only', parents: [trackingIds[2]] }]);
  expect(await nodeStatus(network)).toMatchObject({ received: 3, filtered: 2, sent: 1 });
});

it('gives each branch of a fan-out every message, in order, with its own id at the fan-in', async ({ deploy }) => {
  const network = await deploy({
    nodes: {
      intake: external,
      left: passOn,
      right: passOn,
      merge: processor('export default (m) => m.source + m.body'),
      out: external,
    },
    edges: edges('intake left', 'intake right', 'left merge', 'right merge', 'merge out'),
  });
  await network.send(...numbered(1200));
  const received = await network.receiveMessages(2400);
  for (const branch of ['left', 'right']) {
    expect(received.map(({ body }) => body).filter((body) => body.startsWith(branch))).toEqual(numbered(1200, branch));
  }
  expect(new Set(received.map(({ id }) => id)).size).toBe(2400);
  expect(await depths(network)).toEqual([0, 0, 0, 0, 0]);
});

it('lets a message leave a cycle, and dead-letters one that passes the hop limit', async ({ deploy }) => {
  const network = await deploy({
    maxHops: 10,
    nodes: {
      intake: external,
      lower: processor('export default (message) => Number(message.body) - 1'),
      check: {
        type: 'router',
        code: `export default (m) => (m.body === '0' ? 1 : 2)`,
        routes: { 1: ['out'], 2: ['lower'] },
      },
      out: external,
    },
    edges: edges('intake lower', 'lower check', 'check lower', 'check out'),
  });
  const { trackingIds } = await network.send('5', '8');
  expect(await network.receiveMessages(1)).toMatchObject([{ body: '0', trackingId: trackingIds[0] }]);
  await expect
    .poll(network.deadLetters)
    .toMatchObject([{ from: 'lower', to: 'check', message: { body: '2' }, failure: { code: 'HOP_LIMIT' } }]);
  await ok(network.post('/dead-letters/replay'));
  expect(await network.receiveMessages(1)).toMatchObject([{ body: '0', trackingId: trackingIds[1] }]);
});

it('counts the hops of a cycle that passes through an External node', async ({ deploy }) => {
  const network = await deploy({
    maxHops: 4,
    nodes: { intake: external, out: external, back: passOn },
    edges: edges('intake out', 'out back', 'back out'),
  });
  await network.send('round');
  for (let round = 0; round < 3; round++) {
    await ok(network.post('/nodes/out/ack', { receipt: (await network.lease()).receipt, send: [{ body: 'round' }] }));
  }
  expect(await network.deadLetters()).toMatchObject([{ failure: { code: 'HOP_LIMIT' } }]);
  expect(await depths(network)).toEqual([0, 0, 0]);
});
