import { expect, it } from 'vitest';
import { chain, ok, processor } from '../support/fixtures.ts';
import { cluster, counter, gate } from './support.ts';

it('lets another server finish a run, and takes no late checkpoint from the one that stalled', async () => {
  const { first, tenant, join, via } = await cluster();
  const { url, open, reached } = await gate();
  const steps = {
    rows: processor(`export default async (_, { table }) => (await table.increment('rows', 1), ['a', 'b', 'c'])`),
    count: { ...counter(url, 'b'), dependsOn: ['rows'] },
    tell: {
      ...processor(`export default async (m, { table }) => m.body + '/' + (await table.get('rows'))`),
      dependsOn: ['count'],
    },
  };
  const network = await tenant.deploy(chain({ type: 'pipeline', steps }));
  await network.send('go');
  await reached();
  const second = via(await join());
  first.signal('SIGSTOP');
  expect(await second.receive(3)).toEqual(['a:1/1', 'b:2/1', 'c:3/1']);

  open();
  first.signal('SIGCONT');
  // A server that stops first ends the work that it has in hand.
  expect(await first.kill('SIGTERM')).toMatchObject({ code: 0 });
  await second.send('go');
  expect(await second.receive(3)).toEqual(['a:4/2', 'b:5/2', 'c:6/2']);
  const { items } = await ok(second.get('/nodes/step1/runs'));
  expect(items[1].steps.map(({ attempts }) => attempts)).toEqual([1, 2, 1]);
  expect(first.output()).not.toContain('Work failed');
});
