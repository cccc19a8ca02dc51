import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { appendFile, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { findTool } from '../../scripts/tools.js';
import { apiAt, chain, createTenant } from '../support/fixtures.ts';
import { embedded, folder, redisEnded, refusal, server, socketOf } from './support.ts';

async function withBacklog(data?: string) {
  const running = await server({ data });
  const network = await (await createTenant(running)).deploy(chain());
  await network.send('one', 'two');
  return { running, network };
}

async function appendOnlyFile(data: string) {
  const directory = join(data, 'redis/appendonlydir');
  return join(
    directory,
    (await readdir(directory)).find((name) => name.endsWith('.incr.aof')),
  );
}

it('syncs every write, opens no port, and ends with the server', async () => {
  const running = await server();
  const { setting, pid } = await embedded(running.data);
  const names = ['port', 'appendonly', 'appendfsync', 'maxmemory-policy'];
  expect(names.map(setting)).toEqual(['0', 'yes', 'always', 'noeviction']);
  expect(await running.kill('SIGTERM')).toEqual({ code: 0, signal: null });
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});

it('keeps a backlog across kill -9, in a folder whose path is too long for a socket', async () => {
  const { running, network } = await withBacklog(join(await folder(), "a long näme's ".repeat(12), 'data'));
  await running.restart('SIGKILL');
  expect(await network.receive(2)).toEqual(['one', 'two']);
});

it('does not outlive a killed server, and is replaced if it does', async () => {
  const { running, network } = await withBacklog();
  await running.kill('SIGKILL');
  await redisEnded(running.data);

  const flags = ['--port', '0', '--unixsocket', 'redis.sock', '--appendonly', 'yes', '--save', ''];
  const orphan = spawn(findTool('redis'), flags, { cwd: join(running.data, 'redis'), stdio: 'ignore' });
  onTestFinished(() => void orphan.kill('SIGKILL'));
  const orphanEnded = once(orphan, 'exit');
  await expect.poll(() => existsSync(socketOf(running.data))).toBe(true);

  await running.restart();
  expect(await orphanEnded).toEqual([0, null]);
  expect(await network.receive(2)).toEqual(['one', 'two']);
});

it('is started again when it dies', async () => {
  const { running, network } = await withBacklog();
  const { pid } = await embedded(running.data);
  process.kill(pid, 'SIGKILL');
  await expect.poll(async () => (await embedded(running.data)).pid).not.toBe(pid);
  await expect.poll(async () => (await apiAt(running.url).get('/readyz')).status).toBe(200);
  await network.send('three');
  expect(await network.receive(3)).toEqual(['one', 'two', 'three']);
});

it.each([
  ['cut short', '*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$4\r\nto'],
  ['padded with zeros', `*3\r\n$3\r\nSET\r\n${'\0'.repeat(100_000)}`],
])('opens an append-only file whose last write was %s', async (_, tail) => {
  const { running, network } = await withBacklog();
  await running.kill('SIGTERM');
  await appendFile(await appendOnlyFile(running.data), tail);
  await running.restart();
  expect(await network.receive(2)).toEqual(['one', 'two']);
});

it('refuses an append-only file that is damaged earlier, and leaves it as it is', async () => {
  const { running } = await withBacklog();
  await running.kill('SIGTERM');
  const path = await appendOnlyFile(running.data);
  const damaged = (await readFile(path)).fill('?', 30, 90);
  await writeFile(path, damaged);
  expect(await refusal(['--data', running.data])).toMatch(/is damaged.*redis-check-aof/s);
  expect((await readFile(path)).equals(damaged)).toBe(true);
});

it('gives a folder to one of two servers that start together', async () => {
  const data = await folder();
  const starts = await Promise.allSettled([withBacklog(data), withBacklog(data)]);
  expect(starts.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  expect(starts.find(({ status }) => status === 'rejected').reason.message).toContain('Another Millrace server');

  expect(await refusal(['--data', data])).toContain(`Another Millrace server is using the data folder ${data}.`);
  const { network } = starts.find(({ status }) => status === 'fulfilled').value;
  expect(await network.receive(2)).toEqual(['one', 'two']);
});

it('says how to get Redis when there is none', async () => {
  const empty = await folder();
  expect(await refusal([], { PATH: empty, MILLRACE_TOOLS: empty })).toMatch(/Neither redis-server nor.*--redis/s);
});
