import { expect } from 'vitest';
import { chain, it, ok, processor } from '../support/fixtures.ts';
import { depths, edges, external, numbered, passOn } from './support.ts';

it('keeps backlogs with their ids through a rename, and refuses to delete one', async ({ deploy }) => {
  const network = await deploy({
    nodes: { intake: external, other: external, a: external, b: external },
    edges: edges('intake a', 'other b'),
  });
  await network.send(...numbered(10, 'a'));
  await network.sendFrom('other', numbered(5, 'b'));
  const nodes = { a: { ...external, id: 'b' }, b: { ...external, id: 'a' }, other: external, intake: external };
  await network.redeploy({ nodes, edges: edges('other a', 'intake b') });
  expect(await depths(network)).toEqual([5, 10]);

  const without = { nodes, edges: edges('other a') };
  expect(await network.put('', without)).toMatchObject({ status: 409, body: { code: 'BACKLOG_WOULD_BE_LOST' } });
  expect(await network.receive(10, 'b')).toEqual(numbered(10, 'a'));
  await network.redeploy(without);
  expect(await network.receive(5, 'a')).toEqual(numbered(5, 'b'));
});

it('does not bring back a discarded backlog with its edge', async ({ deploy }) => {
  const network = await deploy(chain());
  await network.send(...numbered(1200));
  const { receipt } = await network.lease();
  await network.redeploy({ ...chain(), edges: [] }, '?discard=true');
  await network.redeploy(chain());
  await network.send('new');
  expect((await network.post('/nodes/out/ack', { receipt })).status).toBe(409);
  expect(await network.receive(1)).toEqual(['new']);
  expect(await depths(network)).toEqual([0]);
});

it('restarts only the nodes whose behaviour changed', async ({ deploy }) => {
  const counter = (mark) => processor(`let calls = 0; export default (message) => message.body + '${mark}' + ++calls`);
  const network = await deploy(chain([counter('a'), counter('b')]));
  await network.send('');
  expect(await network.receive(1)).toEqual(['a1b1']);
  const before = (await network.status()).nodes;
  const moved = { ...counter('a'), position: { x: 5, y: 5 }, description: 'Moved.' };
  await network.redeploy(chain([moved, counter('c')], { maxDepth: 50 }));
  await network.send('');
  expect(await network.receive(1)).toEqual(['a2c1']);
  const after = (await network.status()).nodes;
  expect(after.step1.startedAt).toBe(before.step1.startedAt);
  expect(after.step2.startedAt).not.toBe(before.step2.startedAt);
});

it('delivers a backlog once and in order when slow code is replaced under it', async ({ deploy }) => {
  const slow = processor(`export default (message) => {
    for (const until = Date.now() + 20; Date.now() < until; );
    return 'old ' + message.body;
  }`);
  const network = await deploy(chain(slow));
  await network.send(...numbered(200));
  const first = await network.receive(1);
  await network.redeploy(chain(processor(`export default (message) => 'new ' + message.body`)));
  const bodies = [...first, ...(await network.receive(199))];
  expect(bodies.map((body) => body.slice(4))).toEqual(numbered(200));
  expect(bodies.map((body) => body[0]).join('')).toMatch(/^o+n+$/);
});

it('hands a leased backlog to the function that replaces its External node', async ({ deploy }) => {
  const network = await deploy(chain(external));
  await network.send('a', 'b');
  await network.lease({ leaseMs: 600_000 }, 'step1');
  await network.redeploy(chain(passOn));
  expect(await network.receive(2)).toEqual(['a', 'b']);
});

it('leaves a paused edge paused through a deploy', async ({ deploy }) => {
  const network = await deploy(chain(passOn));
  await ok(network.post('/edges/intake/step1/pause'));
  await network.send('a');
  await network.redeploy(chain(processor(`export default (message) => message.body + '!'`), { lanes: 2 }));
  expect(await network.edge('intake', 'step1')).toMatchObject({ state: 'paused', depth: 1 });
  await ok(network.post('/edges/intake/step1/resume'));
  expect(await network.receive(1)).toEqual(['a!']);
});
