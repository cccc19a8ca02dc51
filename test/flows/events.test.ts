import { expect } from 'vitest';
import { chain, it, networkAt, ok, processor } from '../support/fixtures.ts';
import { edges, external, nodeStatus, numbered, ONCE } from './support.ts';

const fails = processor('export default (message, context) => { context.log("trying"); throw new Error("no"); }');
const listening = (types, edge = {}) => ({
  nodes: { feed: { type: 'events', types }, out: external },
  edges: [{ from: 'feed', to: 'out', ...edge }],
});
const heard = async (network, count) => (await network.receive(count)).map((body) => JSON.parse(body));

it("sends its own tenant's changes, logs, dead letters and halts, in order", async ({ deploy }) => {
  const types = ['network.deployed', 'network.removed', 'node.logged', 'message.dead-lettered', 'edge.halted'];
  const watcher = await deploy(listening(types), 'watcher');
  const network = await deploy(chain(fails, ONCE));
  await network.send('first');
  expect(await heard(watcher, 4)).toMatchObject([
    { type: 'network.deployed', timestamp: expect.any(String), data: { network: 'watcher', version: 1 } },
    { type: 'network.deployed', data: { network: 'main', version: 1 } },
    { type: 'message.dead-lettered', data: { network: 'main', to: 'step1', message: { body: 'first' }, attempts: 1 } },
    { type: 'node.logged', data: { node: 'step1', level: 'info', text: 'trying' } },
  ]);
  await network.redeploy(chain(fails, { ...ONCE, onExhausted: 'halt' }));
  await network.send('second');
  expect((await heard(watcher, 3))[1]).toMatchObject({ type: 'edge.halted', data: { from: 'intake', to: 'step1' } });
  await ok(network.delete('?discard=true'));
  expect(await heard(watcher, 1)).toMatchObject([{ type: 'network.removed', data: { network: 'main' } }]);
});

it('is not fed by the failures and logs of what it sent, even through a batch', async ({ deploy }) => {
  const network = await deploy({
    nodes: {
      intake: external,
      feed: { type: 'events', types: ['message.dead-lettered', 'node.logged'] },
      gather: { type: 'batch', count: 2, wait: '1h' },
      fails,
    },
    edges: edges('intake fails', 'feed fails', 'feed gather', 'gather fails').map((edge) => ({ ...edge, ...ONCE })),
  });
  await network.send('cause');
  await expect.poll(async () => (await network.deadLetters()).length).toBe(4);
  // An event is stored in the commit that causes it, so any more would show here as held or sent.
  const { sent, held = 0 } = await nodeStatus(network, 'feed');
  expect({ sent, held }).toEqual({ sent: 2, held: 0 });
});

it('drops, counts and alerts when it is full, and never holds up the cause', async ({ deploy }) => {
  const alerts = await deploy(listening(['emitter.dropped']), 'alerts');
  const full = await deploy(listening(['node.logged'], { maxDepth: 1 }), 'full');
  const logs = 'export default (message, context) => { for (let n = 0; n < 100; n++) context.log(n); return message; }';
  const network = await deploy(chain(processor(logs)));
  for (let round = 0; round < 12; round++) {
    await network.send(...numbered(10));
    expect(await network.receive(10)).toEqual(numbered(10));
  }
  const { sent, held, dropped } = await nodeStatus(full, 'feed');
  expect([held, sent + held + dropped]).toEqual([10_000, 12_000]);
  const [{ type, data }] = await heard(alerts, 1);
  expect({ type, ...data }).toMatchObject({ type: 'emitter.dropped', network: 'full', node: 'feed' });
  expect(data.dropped).toBeGreaterThan(0);
  expect((await heard(full, sent + 1)).slice(0, 2)).toMatchObject([{ data: { text: '0' } }, { data: { text: '1' } }]);
});

it('lets only an admin deploy, change or restore a network that sends the audit log', async ({ server, tenant }) => {
  const as = async (role) => networkAt(server.url, tenant.name, 'main', (await ok(tenant.post('/keys', { role }))).key);
  const [user, admin] = [await as('user'), await as('admin')];
  const file = listening(['audit.recorded']);
  const refused = { status: 403, body: { detail: expect.stringContaining('sends the audit log') } };
  expect(await user.put('', file)).toMatchObject(refused);
  await admin.redeploy(file);
  expect(await heard(admin, 1)).toMatchObject([{ type: 'audit.recorded', data: { action: 'deployNetwork' } }]);
  expect(await user.put('', listening(['audit.recorded'], { maxDepth: 5 }))).toMatchObject(refused);
  await user.redeploy(listening(['edge.halted']));
  expect(await user.post('/rollback', { version: 1 })).toMatchObject(refused);
});
