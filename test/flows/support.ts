import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Redis } from 'ioredis';
import { onTestFinished, test } from 'vitest';
import { createTenant, ok, processor } from '../support/fixtures.ts';
import { startRedis } from '../support/redis.ts';
import { spawnServer } from '../support/server.ts';

export const external = { type: 'external' };
export const passOn = processor('export default (message) => message');
export const ONCE = { retry: { attempts: 1 } };

export const numbered = (count: number, prefix = '') => Array.from({ length: count }, (_, index) => prefix + index);

/** `edges('a b', 'b c')` joins a to b, and b to c. */
export const edges = (...pairs: string[]) => pairs.map((pair) => pair.split(' ')).map(([from, to]) => ({ from, to }));

/** Messages `0`, `1`, … dealt in turn to `groups` groups. */
export const dealt = (count: number, groups: number, prefix = '') =>
  numbered(count, prefix).map((body, index) => ({ body, group: `g${index % groups}` }));

/** The bodies of each group, in order. */
export function byGroup(messages) {
  const groups = {};
  for (const { group, body } of messages) groups[group] = [...(groups[group] ?? []), body];
  return groups;
}

export const nodeStatus = async (network, node = 'step1') => (await network.status()).nodes[node];

export const depths = async (network) => (await network.status()).edges.map(({ depth }) => depth);

export async function allPages(api, path: string, limit: number) {
  const items = [];
  for (let cursor = ''; ; ) {
    const page = await ok(api.get(`${path}?limit=${limit}${cursor}`));
    items.push(...page.items);
    if (page.next === null) return items;
    cursor = `&cursor=${encodeURIComponent(page.next)}`;
  }
}

/** A loopback HTTP server for one test. `answer` gives a status, `[status, headers]`, or `reset`. */
export async function startSink(answer) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const call = { body: await text(request), key: request.headers['idempotency-key'] };
    calls.push(call);
    const [status, headers] = [await answer(call)].flat();
    if (status === 'reset') request.socket.destroy();
    else response.writeHead(status, headers).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const node = processor(`export default async (message, context) => {
    const response = await context.fetch('http://127.0.0.1:${server.address().port}/', {
      method: 'POST', body: message.body, headers: { 'idempotency-key': message.id },
    });
    if (!response.ok) throw new Error('refused with ' + response.status);
    return message;
  }`);
  return { calls, node, url: `http://127.0.0.1:${server.address().port}/` };
}

/** An `it` whose `deploy` also shows what the network's tenant keeps in Redis and on disk. */
export const itInspecting = test.extend({
  stack: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const store = await startRedis();
      const server = await spawnServer({ redis: store.url });
      const redis = new Redis(store.url);
      await use({ server, redis });
      redis.disconnect();
      await server.stop().finally(store.stop);
    },
    { scope: 'file' },
  ],
  deploy: ({ stack: { server, redis } }, use) =>
    use(async (file) => {
      const network = await (await createTenant(server)).deploy(file, `n-${randomUUID().slice(0, 8)}`);
      const [networkKey] = await redis.keys(`millrace:{*}:network:${network.name}`);
      const [prefix, tenantId] = /^millrace:{(.*)}:/.exec(networkKey);
      const keys = async (pattern = '*') => (await redis.keys(prefix + pattern)).map((key) => key.slice(prefix.length));
      return {
        ...network,
        keys,
        countedBytes: async () => Number(await redis.hget(`${prefix}usage`, 'bytes')),
        jobSizes: async () =>
          Promise.all(
            (await keys('frames.*'))
              .filter((key) => /:\d+$/.test(key))
              .map((key) => redis.hstrlen(prefix + key, 'data')),
          ),
        bulkFiles: async () =>
          (await readdir(join(server.data, 'bulk'), { recursive: true, withFileTypes: true })).filter(
            (entry) => entry.isFile() && join(entry.parentPath, entry.name).includes(tenantId),
          ),
      };
    }),
});
