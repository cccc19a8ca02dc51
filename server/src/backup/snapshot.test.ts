import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Redis } from 'ioredis';
import { expect, it, onTestFinished } from 'vitest';
import { startRedis } from '../../../test/support/redis.ts';
import { snapshotOf } from './snapshot.ts';

async function redis(args: string[], { dir }: { dir?: string } = {}) {
  const server = await startRedis({ args: ['--appendonly', 'no', '--repl-diskless-sync-delay', '0', ...args], dir });
  const client = new Redis(server.url);
  onTestFinished(() => {
    client.disconnect();
    return server.stop();
  });
  await client.ping();
  return client;
}

it.each(['yes', 'no'])('gives a file that another Redis loads, with diskless sync set to %s', async (diskless) => {
  const password = 'pä ss\r\n';
  const source = await redis(['--repl-diskless-sync', diskless]);
  const value = randomBytes(1_000_000);
  await source.set('key', value);
  await source.config('SET', 'requirepass', password);
  const dir = await mkdtemp(join(tmpdir(), 'millrace-snapshot-'));
  onTestFinished(() => rm(dir, { recursive: true }));

  const snapshot = await buffer(snapshotOf({ ...source.options, password }));
  await writeFile(join(dir, 'dump.rdb'), snapshot);
  // The end marker, then a checksum of eight bytes.
  expect(snapshot.at(-9)).toBe(0xff);
  expect((await (await redis([], { dir })).getBuffer('key')).equals(value)).toBe(true);
});

it('says so when Redis forbids snapshots', async () => {
  const source = await redis(['--rename-command', 'SYNC', '']);
  await expect(buffer(snapshotOf(source.options))).rejects.toThrow(/did not give a snapshot.*unknown command/);
});
