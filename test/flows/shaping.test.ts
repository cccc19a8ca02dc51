import { expect } from 'vitest';
import { it } from '../cli/support.ts';
import { chain } from '../support/fixtures.ts';
import { edges, external, nodeStatus, numbered, ONCE } from './support.ts';

const json = (...values) => values.map((value) => JSON.stringify(value));
const codes = async (network) =>
  (await network.deadLetters()).map(({ message, failure }) => [message.body, failure.code]);
const held = (network, node) => expect.poll(async () => (await nodeStatus(network, node)).held);

const joining = (fields) => ({
  nodes: {
    intake: external,
    payments: external,
    step1: {
      type: 'join',
      sources: [
        { from: 'intake', key: 'body.id', as: 'order' },
        { from: 'payments', key: 'body.order' },
      ],
      ...fields,
    },
    out: external,
  },
  edges: edges('intake step1', 'payments step1', 'step1 out'),
});

it('batches by count and key, by size and by time, and fails a bad body alone', async ({ deploy }) => {
  const keyed = await deploy(chain({ type: 'batch', count: 2, wait: '1h', key: 'group' }, ONCE), 'keyed');
  const grouped = (group, body) => ({ group, body });
  const { trackingIds } = await keyed.send(
    ...[
      grouped('a', '1.10'),
      grouped('b', '{\n "x": 2\n}'),
      grouped('a', '{'),
      '0',
      grouped('a', '3'),
      grouped('b', '4'),
    ],
  );
  expect(await keyed.receiveMessages(2)).toMatchObject([
    { body: '[1.10,3]', type: 'json', group: 'a', parents: [trackingIds[0], trackingIds[4]] },
    { body: '[{"x": 2},4]', group: 'b' },
  ]);
  expect(await codes(keyed)).toEqual([
    ['{', 'BODY_NOT_JSON'],
    ['0', 'EXPRESSION_FAILED'],
  ]);

  const sized = await deploy(chain({ type: 'batch', bytes: 5, wait: '50ms', as: 'lines' }), 'sized');
  await sized.send('ab', 'c\n', 'de', 'too long', 'z');
  expect(await sized.receive(4)).toEqual(['ab\nc\n', 'de\n', 'too long\n', 'z\n']);

  const largest = await deploy(chain({ type: 'batch', count: 10_000, wait: '1h' }), 'largest');
  await largest.send(...numbered(10_000));
  expect(await largest.receive(1)).toEqual([`[${numbered(10_000)}]`]);
});

it('joins by key in any order, and settles what never pairs as it is told to', async ({ deploy }) => {
  const network = await deploy(joining({ timeout: '1h' }));
  const miswired = { ...joining(), edges: edges('intake step1', 'out step1') };
  expect((await network.put('', miswired)).body.errors.map(({ detail }) => detail)).toEqual([
    'No edge joins "payments" to this node.',
    'The join has no key for messages from "out".',
  ]);
  const ids = [...Array(1500).keys()];
  await Promise.all([
    network.send(...json(...ids.map((id) => ({ id })))),
    network.sendFrom('payments', json(...ids.map((id) => ({ order: String(id) })).reverse())),
  ]);
  const pairs = json(...ids.map((id) => ({ order: { id }, payments: { order: String(id) } })));
  expect((await network.receive(1500)).sort()).toEqual(pairs.sort());
  await network.send('{"id":1}', '{"id":1,"again":true}');
  await expect.poll(() => codes(network)).toEqual([['{"id":1,"again":true}', 'JOIN_KEY_REPEATED']]);

  const [lettered, sent, dropped] = await Promise.all(
    ['dead-letter', 'send', 'drop'].map((unpaired) => deploy(joining({ timeout: '20ms', unpaired }), unpaired)),
  );
  for (const each of [lettered, sent, dropped]) await each.send('{"id":1.50}');
  await expect.poll(() => codes(lettered)).toEqual([['{"id":1.50}', 'JOIN_TIMED_OUT']]);
  expect(await sent.receive(1)).toEqual(['{"order":{"id":1.50},"payments":null}']);
  await expect.poll(() => nodeStatus(dropped)).toMatchObject({ filtered: 1, sent: 0, held: 0 });
});

it('filters repeats until the window ends', async ({ deploy }) => {
  const network = await deploy(chain({ type: 'dedupe', key: 'body.id', window: '1h' }));
  const [first, near] = ['{"id":9007199254740993}', '{"id":9007199254740992}'];
  await network.send(first, '{"id":9007199254740993,"n":2}', near);
  expect(await network.receive(2)).toEqual([first, near]);
  await network.redeploy(chain({ type: 'dedupe', key: 'body.id', window: '1ms' }));
  await network.send(first);
  expect(await network.receive(1)).toEqual([first]);
});

it('throttles in order, and leaves messages as they were', async ({ deploy }) => {
  const network = await deploy(chain({ type: 'throttle', rate: 10, per: '50ms' }));
  const { trackingIds } = await network.send(...numbered(45));
  expect(await network.receiveMessages(45)).toMatchObject(
    trackingIds.map((trackingId, at) => ({ trackingId, body: String(at), attempt: 1 })),
  );
  expect(await nodeStatus(network)).toMatchObject({ received: 45, sent: 45, filtered: 0, failed: 0 });
});

it('balances by weight, and keeps a key on its target when another is drained', async ({ deploy }) => {
  const file = (weights, key) => ({
    nodes: {
      intake: external,
      step1: { type: 'balancer', key, targets: ['a', 'b', 'c'].map((to, at) => ({ to, weight: weights[at] })) },
      ...{ a: external, b: external, c: external },
    },
    edges: edges('intake step1', 'step1 a', 'step1 b', 'step1 c'),
  });
  const network = await deploy(file([2, 1, 0]));
  async function shares() {
    await expect.poll(async () => (await network.edge('intake', 'step1')).depth).toBe(0);
    return Promise.all(['a', 'b', 'c'].map(async (to) => network.receive((await network.edge('step1', to)).depth, to)));
  }
  for (const body of numbered(6)) await network.send(body);
  expect(await shares()).toEqual([['0', '2', '3', '5'], ['1', '4'], []]);

  await network.redeploy(file([2, 1, 1], 'body'));
  await network.send(...numbered(400));
  const before = await shares();
  expect(before.map(({ length }) => Math.round(length / 100))).toEqual([2, 1, 1]);
  await network.redeploy(file([2, 1, 0], 'body'));
  await network.send(...numbered(400));
  expect(await shares()).toEqual([expect.arrayContaining(before[0]), expect.arrayContaining(before[1]), []]);
});

it('keeps held messages, spilled ones too, and what it remembers, through kill -9', async ({ deploy, server, cli }) => {
  const large = JSON.stringify({ id: 7, text: 'é'.repeat(200_000) });
  const batched = await deploy(chain({ type: 'batch', count: 3, wait: '1h' }), 'batched');
  const timed = await deploy(chain({ type: 'batch', wait: '2s', as: 'jsonl' }), 'timed');
  const joined = await deploy(joining({ timeout: '1h' }), 'joined');
  const deduped = await deploy(chain({ type: 'dedupe' }), 'deduped');
  const throttled = await deploy(chain({ type: 'throttle', rate: 1, per: '1h' }), 'throttled');
  for (const network of [batched, deduped, throttled]) await network.send('1', large);
  await joined.send(large);
  await held(batched).toBe(2);
  await held(joined).toBe(1);
  await deduped.receive(2);
  await throttled.receive(1);
  expect((await cli('status batched')).stdout).toMatch(/FAILED +HELD\n.*\nstep1 +running +2 +0 +0 +0 +2\n/);
  await timed.send(large);
  await expect.poll(() => nodeStatus(timed)).toMatchObject({ received: 1 });

  await server.restart('SIGKILL');
  await batched.send('3');
  await joined.sendFrom('payments', ['{"order":7}']);
  await deduped.send(large, '1', 'new');
  expect(await batched.receive(1)).toEqual([`[1,${large},3]`]);
  expect(await timed.receive(1)).toEqual([`${large}\n`]);
  expect(await joined.receive(1)).toEqual([`{"order":${large},"payments":{"order":7}}`]);
  expect(await deduped.receive(1)).toEqual(['new']);
  expect(await nodeStatus(throttled)).toMatchObject({ received: 1, sent: 1 });
});
