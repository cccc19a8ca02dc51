// `npm run bench:failover`: the time from `kill -9` of the server that is working an edge to its next delivery.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { chain, createTenant, networkAt, processor } from '../support/fixtures.ts';
import { startRedis } from '../support/redis.ts';
import { spawnServer } from '../support/server.ts';

const MOST_MS = 5000;
/** Leases are renewed every second, so these spread the kills over that cycle. */
const KILL_AFTER_MS = [0, 250, 500, 750, 1000];

const service = createServer().listen(0, '127.0.0.1');
await once(service, 'listening');
const call = processor(`export default async function (message, { fetch }) {
  await fetch('http://127.0.0.1:${(service.address() as AddressInfo).port}/');
  return message;
}`);

const redis = await startRedis();
const options = { redis: redis.url, allowEgress: ['127.0.0.1/32'] };
const servers = [await spawnServer(options)];
try {
  servers.push(await spawnServer({ ...options, data: servers[0].data, adminKey: servers[0].adminKey }));
  const tenant = await createTenant(servers[0]);
  await tenant.deploy(chain({ ...call, timeout: '25s' }));
  const [first, second] = servers.map((server) => ({
    server,
    network: networkAt(server.url, tenant.name, 'main', tenant.key),
  }));
  const times: number[] = [];

  for (const [round, killAfterMs] of KILL_AFTER_MS.entries()) {
    const [victim, survivor] = round % 2 ? [second, first] : [first, second];
    // The survivor is away until the victim has the message in hand, so there is no doubt who holds the lease.
    await survivor.server.kill();
    await Promise.all([once(service, 'request'), victim.network.send(`${round}`)]);
    await survivor.server.restart();
    await sleep(killAfterMs);

    service.once('request', (_request, response) => response.end());
    const killed = performance.now();
    await victim.server.kill();
    assert.deepEqual(await survivor.network.receive(1), [`${round}`]);
    times.push(Math.round(performance.now() - killed));
    console.log(`Kill ${round + 1}: delivered by the survivor after ${times.at(-1)} ms`);
  }
  assert(Math.max(...times) < MOST_MS, `The slowest took over ${MOST_MS} ms.`);
} finally {
  for (const server of servers.reverse()) await server.stop();
  await redis.stop();
  service.close().closeAllConnections();
}
