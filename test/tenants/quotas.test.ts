import { symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { folderWith, it, printed, refused } from '../cli/support.ts';
import { ONCE } from '../flows/support.ts';
import { chain, createTenant, ok, processor } from '../support/fixtures.ts';
import { operatorOf, refusal, textOf } from './support.ts';

const KIB = 1024;
const used = async (tenant) => (await ok(tenant.get('/usage'))).used;

it('changes settings all or nothing, and only for the operator', async ({ server, tenant }) => {
  const operator = operatorOf(server, tenant);
  const before = await ok(operator.get());
  expect(before).toMatchObject({ suspended: false, egress: null, redis: null, quota: { requestsPerSecond: 0 } });
  expect(before.quota.bulkBytes).toBeGreaterThan(5 * KIB ** 3);
  expect(await refusal(tenant.patch('', { quota: { nodes: 1e6 } }))).toEqual([403, 'FORBIDDEN']);

  const folder = await folderWith();
  await symlink(server.data, join(folder, 'link'));
  const other = operatorOf(server, await createTenant(server));
  await ok(other.patch('', { grants: { ports: [2575] } }));
  for (const [change, code] of [
    [{ grants: { ports: [2576, 2575] } }, 'PORT_TAKEN'],
    [{ grants: { folders: [server.data] } }, 'FOLDER_RESERVED'],
    [{ grants: { folders: [dirname(server.data)] } }, 'FOLDER_RESERVED'],
    [{ grants: { folders: [join(folder, 'link/bulk')] } }, 'FOLDER_RESERVED'],
    [{ grants: { folders: ['inbox'] } }, 'BAD_FOLDER'],
    [{ egress: { allow: ['example.com'] } }, 'BAD_EGRESS_RANGE'],
    [{ quota: { nodes: -1 } }, 'INVALID_REQUEST'],
    [{ quota: { edges: 1 } }, 'INVALID_REQUEST'],
  ]) {
    expect((await operator.patch('', { suspended: true, ...change })).body.code).toBe(code);
  }
  expect(await ok(operator.get())).toEqual(before);

  await ok(other.patch('', { grants: { ports: [] } }));
  await Promise.all(
    [{ grants: { ports: [2575] } }, { grants: { folders: [folder] } }, { quota: { nodes: 5 } }].map((change) =>
      ok(operator.patch('', change)),
    ),
  );
  expect(await ok(operator.get())).toMatchObject({ grants: { ports: [2575], folders: [folder] }, quota: { nodes: 5 } });
  expect((await ok(operator.patch('', { quota: { nodes: null } }))).quota).toEqual(before.quota);
});

it('counts nodes across networks, and always lets a network shrink', async ({ server, tenant }) => {
  const operator = operatorOf(server, tenant);
  const step = processor('export default (message) => message');
  await ok(operator.patch('', { quota: { nodes: 5 } }));
  const first = await tenant.deploy(chain([step, step]), 'first');
  expect(await refusal(tenant.put('/networks/second', chain()))).toEqual([422, 'NODE_QUOTA_FULL']);
  await ok(operator.patch('', { quota: { nodes: 2 } }));
  await first.redeploy(chain(step));
  expect(await used(tenant)).toMatchObject({ nodes: 3 });
  await ok(first.delete());
  await tenant.deploy(chain(), 'second');
  expect(await used(tenant)).toMatchObject({ nodes: 2 });
});

it('refuses at the door past the queued and bulk quotas, and still drains', async ({ server, tenant }) => {
  await ok(operatorOf(server, tenant).patch('', { quota: { queuedBytes: 200 * KIB, bulkBytes: 1000 * KIB } }));
  const network = await tenant.deploy(chain(processor('export default ({ body }) => body.toUpperCase()')));
  const send = (size) => refusal(network.post('/nodes/intake/messages', textOf(size)));
  await ok(network.post('/edges/intake/step1/pause'));
  expect(await send(1001)).toEqual([413, 'BULK_OVER_QUOTA']);
  expect(await send(600)).toEqual([202, undefined]);
  expect(await send(600)).toEqual([429, 'BULK_QUOTA_FULL']);
  expect(await send(100)).toEqual([202, undefined]);
  expect(await send(100)).toEqual([429, 'QUOTA_FULL']);
  const held = await used(tenant);
  expect(held.bulkBytes).toBe(600 * KIB);
  expect(held.queuedBytes).toBeGreaterThan(100 * KIB);

  await ok(network.post('/edges/intake/step1/resume'));
  expect((await network.receive(2)).map(({ length }) => length / KIB)).toEqual([600, 100]);
  await expect.poll(() => used(tenant), { timeout: 25_000 }).toMatchObject({ queuedBytes: 0, bulkBytes: 0 });
});

it('holds a message back while the table is full, and fails one past the memory quota', async ({ server, tenant }) => {
  const operator = operatorOf(server, tenant);
  const code = `export default async ({ body }, { table }) => {
    await table.set('k', 'x'.repeat(5000));
    return String(new Uint8Array(body * 2 ** 20).length / 2 ** 20);
  }`;
  await ok(operator.patch('', { quota: { tableBytes: KIB } }));
  const network = await tenant.deploy(chain(processor(code), { retry: { ...ONCE.retry, delay: '50ms' } }));
  await network.send('40');
  await expect.poll(() => network.edge('intake', 'step1')).toMatchObject({ state: 'waiting' });
  await ok(operator.patch('', { quota: { tableBytes: null } }));
  expect(await network.receive(1)).toEqual(['40']);
  expect((await used(tenant)).tableBytes).toBeGreaterThan(5000);

  await ok(operator.patch('', { quota: { sandboxBytes: 32 * KIB ** 2 } }));
  await network.send('40', '1');
  expect(await network.receive(1)).toEqual(['1']);
  expect((await network.deadLetters())[0].error).toContain('it may use 32 MiB');
});

it('limits the rate of one tenant, but never an ack or the operator', async ({ server, tenant }) => {
  const [network, other] = await Promise.all([tenant.deploy(chain()), createTenant(server)]);
  await network.send('a');
  const { receipt } = await network.lease();
  await ok(operatorOf(server, tenant).patch('', { quota: { requestsPerSecond: 1 } }));
  const burst = (api) => Promise.all(Array.from({ length: 30 }, () => api.get('/usage')));
  const limited = (await burst(tenant)).find(({ status }) => status === 429);
  expect([limited.body.code, limited.headers.get('retry-after')]).toEqual(['RATE_LIMITED', '1']);
  await ok(network.post('/nodes/out/ack', { receipt }));
  const others = [...(await burst(other)), ...(await burst(operatorOf(server, tenant)))];
  expect(new Set(others.map(({ status }) => status))).toEqual(new Set([200]));
  await expect.poll(async () => (await tenant.get('/usage')).status).toBe(200);
});

it('is all in the command line', async ({ server, tenant, cli }) => {
  const operator = (words) => cli(`tenants ${words}`, { env: { MILLRACE_KEY: server.adminKey } });
  const { name } = tenant;
  const shown = await printed(operator(`set ${name} --bulk-bytes 20GiB --allow 127.0.0.1 --ports 2600,2601`));
  expect(shown).toMatch(/bulkBytes +20.0 GiB\n.*egress +allow 127.0.0.1; deny none\n.*ports +2600, 2601\n/s);
  await printed(operator(`suspend ${name}`));
  expect(await printed(cli('usage'))).toMatch(/bulkBytes +0 B +20.0 GiB\n.*suspended/s);
  expect(await refused(operator(`delete ${name}`))).toContain('--yes');
  expect(await printed(operator(`delete ${name} --yes`))).toBe(`Deleted ${name}.\n`);
});
