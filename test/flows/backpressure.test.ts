import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { chain, it, ok, processor } from '../support/fixtures.ts';
import { depths, edges, external, numbered, ONCE, passOn } from './support.ts';

const offer = (network, body: string) => network.post('/nodes/intake/messages', body);
const narrow = (maxDepth: number, ...pairs: string[]) => edges(...pairs).map((edge) => ({ ...edge, maxDepth }));

async function sendPatiently(network, bodies: string[]) {
  for (const body of bodies) while ((await offer(network, body)).status === 429) await sleep(5);
}

async function filledChain(deploy) {
  const network = await deploy(chain([passOn, passOn], { maxDepth: 5 }));
  await sendPatiently(network, numbered(15));
  expect(await depths(network)).toEqual([5, 5, 5]);
  return network;
}

it('stops each source in turn, back to a 429 at the door, and loses nothing', async ({ deploy }) => {
  const network = await filledChain(deploy);
  expect((await offer(network, 'refused')).status).toBe(429);
  expect(await network.receive(15)).toEqual(numbered(15));
  await network.send('next');
  expect(await network.receive(1)).toEqual(['next']);
});

it.for([
  ['purged', (network) => ok(network.post('/edges/step2/out/purge')), [0, 5, 5]],
  ['skipped', (network) => ok(network.post('/edges/step2/out/skip')), [4, 5, 5]],
  ['given more room', (network) => network.redeploy(chain([passOn, passOn])), [0, 0, 15]],
])('wakes the sources of a full edge when it is %s', async ([, makeRoom, expected], { deploy }) => {
  const network = await filledChain(deploy);
  await makeRoom(network);
  await expect.poll(() => depths(network)).toEqual(expected);
});

it('does not deadlock in a narrow diamond whose one side splits', async ({ deploy }) => {
  const triple = processor('export default ({ body }) => [0, 1, 2].map(() => "r" + body)');
  const network = await deploy({
    nodes: { intake: external, fork: passOn, left: passOn, right: triple, merge: passOn, out: external },
    edges: narrow(2, 'intake fork', 'fork left', 'fork right', 'left merge', 'right merge', 'merge out'),
  });
  const [bodies] = await Promise.all([network.receive(160), sendPatiently(network, numbered(40))]);
  expect(bodies.filter((body) => body[0] !== 'r')).toEqual(numbered(40));
  expect(bodies.filter((body) => body[0] === 'r')).toEqual(numbered(40, 'r').flatMap((body) => [body, body, body]));
});

it('does not deadlock in a narrow cycle whose messages multiply', async ({ deploy }) => {
  const network = await deploy({
    nodes: {
      intake: external,
      double: processor(`export default ({ body }) => [body + 'a', body + 'b']`),
      check: {
        type: 'router',
        code: 'export default (m) => (m.body.length > 3 ? 1 : 2)',
        routes: { 1: ['out'], 2: ['double'] },
      },
      out: external,
    },
    edges: narrow(2, 'intake double', 'double check', 'check double', 'check out'),
  });
  const [bodies] = await Promise.all([network.receive(80), sendPatiently(network, numbered(10))]);
  expect(new Set(bodies).size).toBe(80);
  expect(await depths(network)).toEqual([0, 0, 0, 0]);
});

it('refuses an ack whose outputs have no room, and takes it once they have', async ({ deploy }) => {
  const network = await deploy(chain(external, { maxDepth: 1 }));
  await network.sendFrom('step1', ['filler']);
  await network.send('a');
  const request = { receipt: (await network.lease({}, 'step1')).receipt, send: [{ body: 'reply' }] };
  expect((await network.post('/nodes/step1/ack', request)).status).toBe(429);
  expect(await network.receive(1)).toEqual(['filler']);
  await ok(network.post('/nodes/step1/ack', request));
  expect(await network.receive(1)).toEqual(['reply']);
});

it.for([
  ['outputs', `Array(100001).fill('x')`],
  ['bytes', `Array(200).fill('x'.repeat(200000))`],
])('dead-letters a message that yields too many %s, and sends none of them', async ([, yielded], { deploy }) => {
  const network = await deploy(chain(processor(`export default (m) => (m.body === 'many' ? ${yielded} : m)`), ONCE));
  await network.send('before', 'many', 'after');
  expect(await network.receive(2)).toEqual(['before', 'after']);
  expect(await network.deadLetters()).toMatchObject([{ error: expect.stringMatching(/100,?000|32 MiB/) }]);
});

it('takes exactly 100,000 outputs from one message', async ({ deploy }) => {
  const network = await deploy(chain(processor(`export default () => Array(100000).fill('x')`), ONCE));
  await network.send('many');
  await expect.poll(() => depths(network)).toEqual([0, 100_000]);
});

it('takes an ack with outputs inside a full cycle, whose entrance it keeps shut', async ({ deploy }) => {
  const network = await deploy({
    nodes: { intake: external, back: passOn, out: external },
    edges: narrow(1, 'intake back', 'back out', 'out back'),
  });
  await sendPatiently(network, ['a', 'held']);
  const { receipt } = await network.lease();
  await ok(network.post('/nodes/out/ack', { receipt, send: [{ body: 'b' }, { body: 'c' }] }));
  expect(await network.receive(3)).toEqual(['b', 'c', 'held']);
});
