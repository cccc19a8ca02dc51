import { randomBytes } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { startRedis } from '../../test/support/redis.ts';
import { createCipher } from './cipher.ts';
import { Tenants } from './index.ts';
import { NAMES } from './store/names.ts';

const masterKey = randomBytes(32).toString('base64');
const adminKey = randomBytes(32).toString('hex');

const it = test.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  server: async ({}, use) => {
    const server = await startRedis();
    await use(server);
    await server.stop();
  },
  redis: async ({ server }, use) => {
    const redis = new Redis(server.url, { maxRetriesPerRequest: 0 }).on('error', () => undefined);
    await use(redis);
    redis.disconnect();
  },
  open: async ({ redis }, use) =>
    use((options) => Tenants.open({ redis, masterKey, adminKey, allowEgress: [], ...options })),
  tenants: async ({ open }, use) => use(await open()),
});

it("knows a new tenant, its owner's key and its cipher on another server", async ({ tenants, open }) => {
  const other = await open();
  expect(await other.byName('acme')).toBeUndefined();
  const { tenant, key } = await tenants.create('acme');
  const principal = await other.authenticate(key);
  expect(principal).toMatchObject({ kind: 'key', grant: { role: 'owner' }, tenant: { id: tenant.id, name: 'acme' } });
  expect(await other.byName('acme')).toBe(principal.tenant);
  expect(await other.ids()).toEqual([tenant.id]);

  const sealed = tenant.cipher.seal(Buffer.from('hello'));
  expect(String(principal.tenant.cipher.open(sealed))).toBe('hello');
  const { tenant: neighbour } = await tenants.create('globex');
  expect(() => neighbour.cipher.open(sealed)).toThrow();
});

it('accepts only a whole key', async ({ tenants }) => {
  const { key } = await tenants.create('acme');
  const otherSecret = key.slice(0, -1) + (key.endsWith('0') ? '1' : '0');
  for (const wrong of ['', 'é', otherSecret, key.slice(0, -1), `${key}\n`, adminKey.slice(1), masterKey]) {
    expect(await tenants.authenticate(wrong)).toBeUndefined();
  }
  expect(await tenants.authenticate(adminKey)).toEqual({ kind: 'operator' });
});

it('writes no key of any kind to Redis in the clear', async ({ tenants, redis, server }) => {
  const { tenant, key } = await tenants.create('acme');
  const second = await tenants.keys.create(tenant, { role: 'user' });
  const { wrappedKey } = JSON.parse(await redis.hget(NAMES.tenants, tenant.id));
  const master = Buffer.from(masterKey, 'base64');
  const tenantKey = createCipher(master).open(Buffer.from(wrappedKey, 'base64'), `tenant:${tenant.id}`);
  expect(createCipher(tenantKey).digest('proof')).toBe(tenant.cipher.digest('proof'));

  const folder = join(server.dir, 'appendonlydir');
  const written = Buffer.concat(await Promise.all((await readdir(folder)).map((name) => readFile(join(folder, name)))));
  expect(written.includes(second.id)).toBe(true);
  const secrets = [key, second.key, adminKey].map((text) => Buffer.from(text.slice(-64), 'hex'));
  for (const secret of [master, tenantKey, ...secrets]) {
    for (const form of [secret, secret.toString('hex'), secret.toString('base64'), secret.toString('base64url')]) {
      expect(written.includes(form)).toBe(false);
    }
  }
});

it('says so when the master key is not the one that this Redis was first used with', async ({ open }) => {
  await open();
  await expect(open({ masterKey: randomBytes(32).toString('base64') })).rejects.toMatchObject({
    code: 'WRONG_MASTER_KEY',
    fix: expect.stringContaining('MILLRACE_MASTER_KEY'),
  });
  await expect(open({ masterKey: `\ufeff${masterKey}\r\n` })).resolves.toBeInstanceOf(Tenants);
});

it('refuses bad settings before it writes anything', async ({ open, redis }) => {
  await expect(open({ masterKey: 'hunter2' })).rejects.toMatchObject({ code: 'BAD_MASTER_KEY' });
  await expect(open({ adminKey: ' ' })).rejects.toMatchObject({ code: 'BAD_ADMIN_KEY' });
  await expect(open({ allowEgress: ['intranet'] })).rejects.toMatchObject({ code: 'BAD_EGRESS_RANGE' });
  expect(await redis.dbsize()).toBe(0);
});

it('revokes a key at once on this server, and soon on another', async ({ tenants, open }) => {
  const other = await open();
  const { tenant, key: ownerKey } = await tenants.create('acme');
  const { id, key } = await tenants.keys.create(tenant, { network: 'orders', node: 'ship' });
  for (const each of [tenants, other]) {
    expect((await each.authenticate(key)).grant).toEqual({ network: 'orders', node: 'ship' });
  }
  await tenants.keys.revoke(tenant, id);
  expect(await tenants.authenticate(key)).toBeUndefined();
  await expect.poll(() => other.authenticate(key)).toBeUndefined();
  expect(await other.authenticate(ownerKey)).toBeDefined();
  expect((await other.keys.list(tenant)).items).toEqual([
    expect.objectContaining({ role: 'owner', name: 'First key', createdBy: { kind: 'operator' } }),
  ]);
});

it("neither shows nor revokes another tenant's key", async ({ tenants }) => {
  const [acme, globex] = await Promise.all([tenants.create('acme'), tenants.create('globex')]);
  const { id } = await tenants.authenticate(acme.key);
  await expect(tenants.keys.get(globex.tenant, id)).rejects.toMatchObject({ kind: 'not-found' });
  await expect(tenants.keys.revoke(globex.tenant, id)).rejects.toMatchObject({ kind: 'not-found' });
  expect(await tenants.keys.get(acme.tenant, id)).toMatchObject({ role: 'owner' });
});

it('gives a name to one of several servers that ask at once', async ({ tenants, open }) => {
  const results = await Promise.allSettled([tenants, await open(), await open()].map((each) => each.create('acme')));
  expect(results.map(({ reason }) => reason?.code).sort()).toEqual(['TENANT_EXISTS', 'TENANT_EXISTS', undefined]);
  expect(await tenants.ids()).toHaveLength(1);
});

it("keeps apart, and pages through, names that look like prefixes or the store's own", async ({ tenants, open }) => {
  const names = ['0', 'A', 'a', 'a-b', 'a.b', 'ab', 'constructor', 'keys', 'master', 'millrace', 'mr_0', 'server'];
  const made = await Promise.all(names.toReversed().map((name) => tenants.create(name)));
  const other = await open();
  for (const { tenant, key } of made) {
    expect((await other.byName(tenant.name)).id).toBe(tenant.id);
    expect((await other.authenticate(key)).tenant.name).toBe(tenant.name);
    expect((await other.keys.list(tenant)).items).toHaveLength(1);
  }
  const first = await other.list({ limit: 6 });
  const second = await other.list({ limit: 6, cursor: first.next });
  expect([...first.items, ...second.items].map(({ name }) => name)).toEqual(names);
  expect(second.next).toBeNull();
});

it('refuses a bad name or grant, and stores nothing', async ({ tenants }) => {
  for (const name of ['', 'a:b', '{server}', 'a*', '..', 'a/b', 'a\n', '__proto__', 'x'.repeat(65)]) {
    await expect(tenants.create(name)).rejects.toMatchObject({ code: 'BAD_NAME' });
    expect(await tenants.byName(name)).toBeUndefined();
  }
  const { tenant } = await tenants.create('acme');
  for (const grant of [{}, { role: 'root' }, { network: 'a' }, { role: 'user', network: 'a', node: 'b' }]) {
    await expect(tenants.keys.create(tenant, grant)).rejects.toMatchObject({ code: 'BAD_GRANT' });
  }
  expect((await tenants.keys.list(tenant)).items).toHaveLength(1);
});

it('starts and revokes on a full Redis', async ({ tenants, open, redis }) => {
  const { tenant, key } = await tenants.create('acme');
  await redis.config('SET', 'maxmemory', 1);
  const other = await open();
  await other.keys.revoke(tenant, (await other.authenticate(key)).id);
  expect(await other.authenticate(key)).toBeUndefined();
});

it('calls a key unavailable, not wrong, while Redis is down', async ({ tenants, server }) => {
  const { key } = await tenants.create('acme');
  await server.kill();
  await expect(tenants.authenticate(key)).rejects.toMatchObject({ kind: 'unavailable' });
  await server.restart();
  await expect.poll(() => tenants.authenticate(key)).toMatchObject({ grant: { role: 'owner' } });
});
