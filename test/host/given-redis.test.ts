import { randomBytes } from 'node:crypto';
import { cp, readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { chain, createTenant, networkAt } from '../support/fixtures.ts';
import { folder, redis, refusal, server } from './support.ts';

it('refuses a Redis that evicts keys', async () => {
  const { url } = await redis('--maxmemory', '50mb', '--maxmemory-policy', 'allkeys-lru');
  expect(await refusal(['--redis', url])).toMatch(/allkeys-lru.*noeviction/s);
});

it('warns of a Redis that does not persist, even when CONFIG is off', async () => {
  const { url } = await redis('--appendonly', 'no', '--rename-command', 'CONFIG', '');
  const running = await server({ redis: url });
  await expect.poll(running.output).toContain('does not persist');
});

it('names a Redis that it cannot use, and never its password', async () => {
  const guarded = await redis('--requirepass', 'right');
  const where = `127.0.0.1:${guarded.port}`;
  const wrongPassword = await refusal(['--redis', `redis://:hunter2@${where}`]);
  const mistyped = await refusal(['--redis', `redis//:hunter2@${where}`]);
  await guarded.kill();
  const unreachable = await refusal([], { MILLRACE_REDIS: `redis://:hunter2@${where}` });

  expect(wrongPassword).toContain('WRONGPASS');
  expect(mistyped).toContain('not a Redis URL');
  expect(unreachable).toContain(where);
  expect(wrongPassword + mistyped + unreachable).not.toContain('hunter2');
});

it('lets servers that start together on one folder share keys and bulk files', async () => {
  const options = { redis: (await redis()).url, data: await folder() };
  const [first, second] = await Promise.all([server(options), server(options)]);
  const tenant = await createTenant(first);
  const large = 'x'.repeat(300_000);
  await (await tenant.deploy(chain())).send(large);

  expect(await networkAt(second.url, tenant.name, 'main', tenant.key).receive(1)).toEqual([large]);
  expect((await readdir(options.data)).sort()).toEqual(['bulk', 'master.key']);
  expect((await stat(join(options.data, 'master.key'))).mode & 0o777).toBe(0o600);
  expect(first.output() + second.output()).not.toMatch(/persist|syncs late/);
});

it('refuses a server with another master key, or without the bulk files, until it has both', async () => {
  const { url } = await redis();
  const first = await server({ redis: url });
  const env = { MILLRACE_MASTER_KEY: await readFile(join(first.data, 'master.key'), 'utf8') };

  const otherKey = { MILLRACE_MASTER_KEY: randomBytes(32).toString('base64') };
  expect(await refusal(['--redis', url, '--data', first.data], otherKey)).toMatch(/master key/i);
  expect(await refusal(['--redis', url], env)).toContain('cannot see the bulk files');

  const moved = join(await folder(), 'moved');
  await cp(join(first.data, 'bulk'), moved, { recursive: true });
  expect((await server({ redis: url, args: ['--bulk', moved], env })).output()).toContain('is listening on');
});
