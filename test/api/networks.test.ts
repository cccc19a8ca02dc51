import { expect } from 'vitest';
import { parse } from 'yaml';
import { chain, it, ok, processor } from '../support/fixtures.ts';
import { expectProblem } from './support.ts';

const appending = (suffix) => chain(processor(`export default (message) => message.body + '${suffix}'`));
const alone = { nodes: { intake: { type: 'external' } } };

it('creates, replaces and reads a network, as JSON or YAML', async ({ tenant }) => {
  const yaml = '\ufeffnodes:\r\n  intake: { type: external }\r\n';
  expect(await tenant.put('/networks/a', yaml)).toMatchObject({ status: 201, body: { version: 1 } });
  expect(await ok(tenant.get('/networks/a'))).toEqual(alone);
  expect(await tenant.put('/networks/a', chain())).toMatchObject({ status: 200, body: { version: 2 } });
  const read = await tenant.get('/networks/a', { accept: 'application/yaml' });
  expect(read.headers.get('content-type')).toContain('application/yaml');
  expect(read.headers.get('etag')).toBe('"2"');
  expect(parse(read.text)).toEqual(chain());
});

it('refuses a write that is based on an old version', async ({ deploy, tenant }) => {
  const network = await deploy(appending('1'));
  const condition = { 'if-match': (await network.get()).headers.get('etag') };
  await ok(network.put('', appending('2'), condition));
  expectProblem(await network.put('', appending('3'), condition), 412);
  expectProblem(await network.put('', appending('3'), { 'if-match': 'nonsense' }), 412);
  expectProblem(await network.put('', appending('3'), { 'if-none-match': '*' }), 412);
  expectProblem(await network.post('/rollback', { version: 1 }, condition), 412);
  expectProblem(await network.delete('', undefined, condition), 412);
  expectProblem(await tenant.put('/networks/other', chain(), { 'if-match': '*' }), 412);
  expect(await ok(network.get())).toEqual(appending('2'));
  await ok(network.put('', appending('3'), { 'if-match': '2' }));
});

it('reports every fault of a network, from a deploy or a check, and changes nothing', async ({ deploy, tenant }) => {
  const network = await deploy(chain());
  const faulty = 'nodes:\n  a: { type: externl }\n  b: { type: external }\nedges:\n  - { from: b, to: c }\n';
  const refused = await network.put('', faulty);
  expectProblem(refused, 422);
  expect(refused.body.errors).toMatchObject([
    { path: 'nodes.a.type', line: 2 },
    { path: 'edges[0].to', line: 5 },
  ]);
  expect(await ok(tenant.post('/validate', faulty))).toEqual({ errors: refused.body.errors });
  expect(await ok(tenant.post('/validate', chain()))).toEqual({ errors: [] });
  for (const [file, status] of [
    ['', 422],
    [chain(processor('export default (')), 422],
    ['nodes: [', 400],
    ['{"nodes":', 400],
    ['['.repeat(100_000), 413],
  ]) {
    expectProblem(await network.put('', file), status);
    expect((await ok(tenant.post('/validate', file))).errors).not.toEqual([]);
  }
  const misnamed = await network.put('', { ...chain(), name: 'other' });
  expect(misnamed).toMatchObject({ status: 422, body: { errors: [{ path: 'name' }] } });
  expectProblem(await tenant.put('/networks/two%20words', chain()), 422, 'INVALID_NAME');
  expect((await ok(tenant.get('/networks'))).items).toMatchObject([{ name: 'main', version: 1, state: 'running' }]);
});

it('drops a backlog only when told to discard it', async ({ deploy }) => {
  const network = await deploy(alone);
  await network.redeploy(chain());
  await network.send('a');
  expectProblem(await network.put('', alone), 409);
  expectProblem(await network.put('?discard=false', alone), 409);
  expectProblem(await network.put('?discard=ture', alone), 422);
  expectProblem(await network.post('/rollback', { version: 1 }), 409);
  expectProblem(await network.delete(), 409);
  expect(await network.edge()).toMatchObject({ depth: 1 });
  await ok(network.post('/rollback?discard=true', { version: 1 }));
  await network.redeploy(chain());
  expect(await network.edge()).toMatchObject({ depth: 0 });
  await network.send('b');
  expect((await network.delete('?discard=true')).status).toBe(204);
  expectProblem(await network.get(), 404);
  expectProblem(await network.get('/status'), 404);
});

it('lists, reads, compares and rolls back versions', async ({ deploy }) => {
  const network = await deploy(appending('1'));
  await network.redeploy(appending('2'));
  expect(await ok(network.get('/versions/1'))).toEqual(appending('1'));
  expect((await ok(network.get('/diff?from=1&to=2'))).changes).toMatchObject([
    { subject: 'node', name: 'step1', change: 'changed', fields: [{ path: 'code' }] },
  ]);
  expect(await ok(network.post('/rollback', { version: 1 }))).toEqual({ version: 3 });
  expect(await ok(network.get('/diff?from=1'))).toEqual({ changes: [] });
  expect((await ok(network.get('/versions'))).items.map(({ version }) => version)).toEqual([3, 2, 1]);
  for (const path of ['/versions/9', '/versions/0', '/versions/latest', '/diff?from=9']) {
    expectProblem(await network.get(path), 404);
  }
  expect(await ok(network.get('/diff'))).toEqual(await ok(network.get('/diff?from=2&to=3')));
  expectProblem(await network.get('/diff?from=first'), 422);
  expectProblem(await network.post('/rollback', { version: 9 }), 404);
  await network.send('v');
  expect(await network.receive(1)).toEqual(['v1']);
});

it('pages a list', async ({ deploy, tenant }) => {
  for (const name of ['a', 'b', 'c']) await deploy(alone, name);
  const first = await ok(tenant.get('/networks?limit=2&cursor='));
  const second = await ok(tenant.get(`/networks?limit=2&cursor=${encodeURIComponent(first.next)}`));
  expect([first, second]).toMatchObject([
    { items: [{ name: 'a' }, { name: 'b' }] },
    { items: [{ name: 'c' }], next: null },
  ]);
  for (const limit of ['0', '1001', 'ten', '1&limit=2'])
    expectProblem(await tenant.get(`/networks?limit=${limit}`), 422);
});
