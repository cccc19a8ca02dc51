import { exec } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { apiAt, chain, createTenant, networkAt } from '../support/fixtures.ts';
import { folder, refusal, server, socketOf } from './support.ts';

it('names a port that is taken, and leaves no Redis running', async () => {
  const other = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const { port } = other.address();
  const data = await folder();
  expect(await refusal(['--port', String(port), '--data', data])).toContain(`Port ${port} on 127.0.0.1 is already`);
  expect(existsSync(socketOf(data))).toBe(false);
});

it('names a data folder that cannot be made', async () => {
  const file = join(await folder(), 'file');
  await writeFile(file, '');
  expect(await refusal(['--data', join(file, 'data')])).toContain(`Cannot write to the data folder ${file}/data`);
});

it('refuses a bad setting, from a flag or a variable', async () => {
  expect(await refusal(['--port', '80a'])).toContain('from 0 to 65535');
  expect(await refusal([], { MILLRACE_ALLOW_EGRESS: '127.0.0.1/32, nonsense' })).toContain('nonsense');
  expect(await refusal([], { MILLRACE_MASTER_KEY: 'short' })).toContain('32 bytes');
});

it('reads an empty variable as unset, and "false" as off', async () => {
  const running = await server({ env: { MILLRACE_HOST: '', MILLRACE_REDIS: '', MILLRACE_DEMO: 'false' } });
  expect((await apiAt(running.url, running.adminKey).get('/v1/tenants/demo/networks')).status).toBe(404);
});

it('answers a waiting long poll on SIGTERM, and exits 0', async () => {
  const running = await server();
  const network = await (await createTenant(running)).deploy(chain());
  await network.send('one');
  const { receipt } = await network.lease();
  const poll = network.lease({ ack: receipt, waitMs: 60_000 });
  // The ack shows that the poll has reached the engine.
  await expect.poll(async () => (await network.edge()).depth).toBe(0);

  expect(await running.kill('SIGTERM')).toEqual({ code: 0, signal: null });
  expect(await poll).toEqual({ receipt: null, messages: [] });
});

it('runs a demo whose commands work as pasted, which does not fill up, and which can be repeated', async () => {
  const running = await server({ args: ['--demo'] });
  const lines = (pattern: RegExp) => running.output().match(pattern) ?? [];
  await expect.poll(() => lines(/curl .*\n/g)).toHaveLength(3);
  const [key] = lines(/(?<=Its key: )\S+/g);
  const network = networkAt(running.url, 'demo', 'orders', key);

  const settled = async () => {
    const { nodes } = await network.status();
    return nodes.review.filtered + nodes.ship.filtered;
  };
  await expect.poll(settled).toBeGreaterThan(0);
  expect((await network.status()).edges.filter(({ to, depth }) => to === 'outbox' && depth > 0)).toEqual([]);

  const answers = [];
  for (const line of lines(/curl .*/g)) answers.push(JSON.parse((await promisify(exec)(line)).stdout));
  expect(answers[0].trackingIds).toHaveLength(1);
  expect(JSON.parse(answers[1].messages[0].body)).toMatchObject({ total: 480, status: 'held for review' });
  expect(answers[2].state).toBe('running');

  await running.restart('SIGTERM');
  await expect.poll(() => lines(/(?<=Its key: )\S+/g)).toEqual([key, key]);
  expect((await network.status()).version).toBe(1);
});
