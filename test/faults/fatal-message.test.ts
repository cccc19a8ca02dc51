import { expect, it } from 'vitest';
import { chain, ok, processor } from '../support/fixtures.ts';
import { cluster, expectDrained, service } from './support.ts';

it('dead-letters a message that kills the server, and neither its neighbours nor a bystander', async () => {
  const { first, tenant } = await cluster();
  let deadly = true;
  let crashes = 0;
  let restarted = Promise.resolve();
  const outside = await service(async (word) => {
    // The bystander is in flight at each of the first crashes, and so falls under the same suspicion.
    if (word === 'bystander' && crashes < 2) await first.exited;
    if (word !== 'fatal' || !deadly) return;
    if (crashes < 2) await bystanderIsRunning();
    crashes++;
    restarted = first.restart();
    await restarted;
  });
  const bystanderIsRunning = async () => {
    while (outside.calls.filter((word) => word === 'bystander').length <= crashes)
      await new Promise((resolve) => setTimeout(resolve, 10));
  };
  const file = chain(
    processor(`export default async function (message, { fetch }) {
      await fetch('${outside.url}/' + message.body);
      return message;
    }`),
  );
  const [network, other] = [await tenant.deploy(file), await tenant.deploy(file, 'other')];
  await other.send('bystander');
  await network.send('a', 'b', 'fatal', 'c', 'd');

  await expect.poll(() => outside.calls, { timeout: 80_000 }).toContain('d');
  await restarted;
  expect(await network.receive(4)).toEqual(['a', 'b', 'c', 'd']);
  expect(await network.deadLetters()).toMatchObject([
    { message: { body: 'fatal' }, failure: { code: 'KILLED_PROCESS' } },
  ]);
  expect(crashes).toBe(5);
  expect(await other.receive(1)).toEqual(['bystander']);
  await expectDrained(other);

  deadly = false;
  await ok(network.post('/dead-letters/replay', {}));
  expect(await network.receive(1)).toEqual(['fatal']);
  await expectDrained(network);
}, 100_000);
