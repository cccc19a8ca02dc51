import { expect } from 'vitest';
import { chain, it, ok, processor } from '../support/fixtures.ts';
import { bodies, expectProblem } from './support.ts';

const EDGE = '/edges/intake/out';

const refusesBad = processor(`export default (message) => {
  if (message.body.startsWith('bad')) throw new Error('cannot take ' + message.body);
  return message;
}`);

it.for([
  ['a network', '', (status) => status],
  ['a node', '/nodes/out', (status) => status.nodes.out],
  ['an edge', EDGE, (status) => status.edges[0]],
])('holds messages while %s is paused', async ([, path, partOf], { deploy }) => {
  const network = await deploy(chain());
  await network.send('a');
  await ok(network.post(`${path}/pause`));
  await ok(network.post(`${path}/pause`));
  await network.send('b');
  expect(partOf(await network.status()).state).toBe('paused');
  expect((await network.lease({ waitMs: 100 })).messages).toEqual([]);
  await ok(network.post(`${path}/resume`));
  expect(await network.receive(2)).toEqual(['a', 'b']);
});

it('peeks at, skips and purges a backlog', async ({ deploy }) => {
  const network = await deploy(chain());
  await network.send('a', 'b', 'c');
  const first = await ok(network.get(`${EDGE}/messages?limit=2`));
  const second = await ok(network.get(`${EDGE}/messages?cursor=${encodeURIComponent(first.next)}`));
  expect([bodies(first.items), bodies(second.items), second.next]).toEqual([['a', 'b'], ['c'], null]);
  expect(await ok(network.post(`${EDGE}/skip`))).toEqual({ skipped: 1 });
  expect(await network.deadLetters()).toMatchObject([{ message: { body: 'a' } }]);
  expect(await ok(network.post(`${EDGE}/purge`))).toEqual({ purged: 2 });
  await network.send('d');
  expect(await network.receive(1)).toEqual(['d']);
});

it('tails an edge without taking from it', async ({ deploy }) => {
  const network = await deploy(chain());
  const { cursor } = await ok(network.get(`${EDGE}/tail`));
  const watching = ok(network.get(`${EDGE}/tail?waitMs=60000&cursor=${encodeURIComponent(cursor)}`));
  await network.send('a', 'b');
  expect(await watching).toMatchObject({ messages: [{ body: 'a' }, { body: 'b' }], gap: false });
  expect(await network.receive(2)).toEqual(['a', 'b']);
  expectProblem(await network.get(`${EDGE}/tail?waitMs=60001`), 422);
});

it('fires a timer now, and lists what a node logged', async ({ deploy }) => {
  const file = chain(processor(`export default (message, context) => { context.log('ticked'); return message; }`));
  file.nodes.intake = { type: 'timer', every: '24h' };
  const network = await deploy(file);
  const { trackingIds } = await ok(network.post('/nodes/intake/fire'));
  expect(await network.receiveMessages(1)).toMatchObject([
    { trackingId: trackingIds[0], body: expect.stringContaining('scheduledAt') },
  ]);
  await expect.poll(async () => (await ok(network.get('/nodes/step1/logs'))).items).toMatchObject([{ text: 'ticked' }]);
  for (const path of ['/nodes/step1/fire', '/nodes/step1/messages', '/nodes/step1/receive']) {
    expect([409, 422]).toContain((await network.post(path)).status);
  }
});

it('reads, edits, replays and deletes dead letters', async ({ deploy }) => {
  const network = await deploy(chain(refusesBad, { retry: { attempts: 1 } }));
  await network.send('bad 1', 'bad 2', 'bad 3', 'bad 4', 'good');
  expect(await network.receive(1)).toEqual(['good']);
  const [first, second, third, fourth] = await network.deadLetters();
  const path = ({ id }) => `/dead-letters/${encodeURIComponent(id)}`;
  expect(first).toMatchObject({ error: expect.stringContaining('cannot take bad 1'), message: { body: 'bad 1' } });
  expectProblem(await network.patch(path(first), { body: 1 }), 422);
  expectProblem(await network.post('/dead-letters/delete', { id: first.id }), 422);
  expectProblem(await network.post(`/dead-letters/delete?ids=${first.id}`), 422);
  expect(await ok(network.post('/dead-letters/delete', { ids: [] }))).toEqual({ deleted: 0 });
  expect(await ok(network.get(path(first)))).toEqual(first);

  expect(await ok(network.patch(path(first), { body: 'mended' }))).toMatchObject({ message: { body: 'mended' } });
  expect(await ok(network.post('/dead-letters/replay', { ids: [first.id] }))).toEqual({ replayed: 1 });
  expect(await network.receive(1)).toEqual(['mended']);
  expect((await network.delete(path(second))).status).toBe(204);
  expectProblem(await network.delete(path(second)), 404);
  expect(await ok(network.post('/dead-letters/delete', { ids: [third.id] }))).toEqual({ deleted: 1 });
  expect(await network.deadLetters()).toEqual([fourth]);

  await network.redeploy(chain(processor('export default (message) => message')));
  expect(await ok(network.post('/dead-letters/replay'))).toEqual({ replayed: 1 });
  expect(await network.receive(1)).toEqual(['bad 4']);
});

it('answers 404 for a network, node or edge that is not there, whatever it is called', async ({ deploy, tenant }) => {
  const network = await deploy(chain());
  for (const name of ['missing', '__proto__', 'constructor', '%00%7B*%7D']) {
    expectProblem(await tenant.post(`/networks/${name}/pause`), 404);
    expectProblem(await network.post(`/nodes/${name}/pause`), 404);
    expectProblem(await network.get(`/nodes/${name}/logs`), 404);
    expectProblem(await network.post(`/edges/intake/${name}/purge`), 404);
    expectProblem(await network.get(`/dead-letters/${name}`), 404);
  }
  expectProblem(await network.post('/edges/out/intake/pause'), 404);
});

it('refuses a cursor that it did not give, or reads it as a place in the list', async ({ deploy }) => {
  const network = await deploy(chain());
  await network.send('a');
  for (const path of ['/versions', '/dead-letters', '/nodes/out/logs', `${EDGE}/messages`, `${EDGE}/tail`]) {
    expect([200, 400, 422], path).toContain((await network.get(`${path}?cursor=not-a-cursor`)).status);
  }
});
