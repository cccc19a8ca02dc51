import { expect, it } from 'vitest';
import { apiAt, chain, ok, processor } from '../support/fixtures.ts';
import { cluster, counted, counter, expectDrained, gate, numbers } from './support.ts';

/** The first server is in the middle of message 10 of 20 when the second joins. */
async function firstHoldsTheLease() {
  const [{ first, tenant, join, via }, held] = await Promise.all([cluster(), gate()]);
  await (await tenant.deploy(chain(counter(held.url, '10')))).send(...numbers(20));
  await held.reached();
  return { first, held, via, second: await join() };
}

it("moves a dead server's edges on the survivor", async () => {
  const { first, second, via } = await firstHoldsTheLease();
  await first.kill();

  expect(await via(second).receive(20)).toEqual(counted(numbers(20)));
  await expectDrained(via(second));
});

it('gives one output when a server is frozen past its lease, and wakes after another has done its work', async () => {
  const { first, second, held, via } = await firstHoldsTheLease();
  first.signal('SIGSTOP');
  held.open();
  expect(await via(second).receive(20)).toEqual(counted(numbers(20)));

  first.signal('SIGCONT');
  await via(first).send('21');
  // A server that stops has tried every commit that it had in flight.
  expect(await first.kill('SIGTERM')).toEqual({ code: 0, signal: null });
  expect(await via(second).receive(1)).toEqual(['21:21']);
  expect(held.calls).toHaveLength(2);
  await expectDrained(via(second));
});

it('sends each tick of a timer once from three servers, though one is killed', async () => {
  const { first, tenant, join, via } = await cluster();
  const [second, third] = await Promise.all([join(), join()]);
  await tenant.deploy({
    nodes: { clock: { type: 'timer', every: '100ms', missed: 'all' }, out: { type: 'external' } },
    edges: [{ from: 'clock', to: 'out' }],
  });
  const before = await via(second).receive(8);
  await first.kill();
  const ticks = [...before, ...(await via(third).receive(12))];

  const times = ticks.map((body) => Date.parse(JSON.parse(body).scheduledAt));
  expect(times.map((time) => time - times[0])).toEqual(Array.from({ length: 20 }, (_, index) => index * 100));
});

it('takes any request on any server', async () => {
  const { first, tenant, join, via } = await cluster();
  const second = await join();
  const [one, two] = [via(first), via(second)];
  const large = 'é'.repeat(200_000);
  await tenant.deploy(chain(processor('export default (message) => message')));

  const accepted = await one.send({ body: large, key: 'k' });
  expect(await two.send({ body: large, key: 'k' })).toEqual({ ...accepted, duplicates: 1 });
  const { receipt, messages } = await one.lease();
  expect(await ok(apiAt(second.url, tenant.key).get(messages[0].bulk.url))).toBe(large);
  await ok(two.post('/nodes/out/extend', { receipt, leaseMs: 60_000 }));
  await ok(two.post('/nodes/out/ack', { receipt }));
  await ok(one.post('/nodes/out/ack', { receipt }));

  for (const [deployer, sender, tag] of [[one, two, 'second'] as const, [two, one, 'third'] as const]) {
    await deployer.redeploy(chain(processor(`export default () => '${tag}'`)));
    const waiting = deployer.receive(1);
    await sender.send('x');
    expect(await waiting).toEqual([tag]);
  }
  await expectDrained(two);
});

it('keeps order and an exact count under load while servers are killed and frozen in turn', async () => {
  const { first, tenant, join, via } = await cluster();
  const [second, steady] = await Promise.all([join(), join()]);
  const pass = processor('export default (message) => message');
  await tenant.deploy(chain([pass, counter('', 'none'), pass]));
  const bodies = numbers(3000);
  const faults = { 500: () => first.signal('SIGKILL'), 1500: () => second.signal('SIGSTOP') };

  const receiving = via(steady).receive(bodies.length);
  for (let sent = 0; sent < bodies.length; sent += 50) {
    const door = sent <= 500 ? first : sent <= 1500 ? second : steady;
    await via(door).send(...bodies.slice(sent, sent + 50));
    faults[sent]?.();
  }
  expect(await receiving).toEqual(counted(bodies));
  await second.kill('SIGTERM');
  await expectDrained(via(steady));
});
