// `npm run bench:failover`: the time from `kill -9` of the server that is working an edge to its next delivery.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '../../client/src/index.ts';
import { startRedis } from '../support/redis.ts';
import { spawnServer } from '../support/server.ts';

const MOST_MS = 5000;
/** Leases are renewed every second, so these spread the kills over that cycle. */
const KILL_AFTER_MS = [0, 250, 500, 750, 1000];

const service = createServer().listen(0, '127.0.0.1');
await once(service, 'listening');
const code = `export default async function (message, { fetch }) {
  await fetch('http://127.0.0.1:${(service.address() as AddressInfo).port}/');
  return message;
}`;

const redis = await startRedis();
const options = { redis: redis.url, allowEgress: ['127.0.0.1/32'] };
const servers = [await spawnServer(options)];
try {
  servers.push(await spawnServer({ ...options, data: servers[0].data, adminKey: servers[0].adminKey }));
  const [first, second] = servers.map((server) => {
    const client = createClient({ url: server.url, key: server.adminKey });
    return { server, client, network: client.tenant('bench').network('failover') };
  });
  await first.client.tenants.create('bench');
  await first.network.deploy({
    nodes: {
      intake: { type: 'external' },
      call: { type: 'processor', code, timeout: '25s' },
      out: { type: 'external' },
    },
    edges: [
      { from: 'intake', to: 'call' },
      { from: 'call', to: 'out' },
    ],
  });
  const times: number[] = [];

  for (const [round, killAfterMs] of KILL_AFTER_MS.entries()) {
    const [victim, survivor] = round % 2 ? [second, first] : [first, second];
    // The survivor is away until the victim has the message in hand, so there is no doubt who holds the lease.
    await survivor.server.kill();
    await Promise.all([once(service, 'request'), victim.network.node('intake').send(`${round}`)]);
    await survivor.server.restart();
    await sleep(killAfterMs);

    service.once('request', (_request, response) => response.end());
    const killed = performance.now();
    await victim.server.kill();
    const out = survivor.network.node('out');
    const { receipt, messages } = await out.receive({ waitMs: 30_000 });
    times.push(Math.round(performance.now() - killed));
    assert.deepEqual(
      messages.map(({ body }) => body),
      [`${round}`],
    );
    await out.ack({ receipt });
    console.log(`Kill ${round + 1}: delivered by the survivor after ${times.at(-1)} ms`);
  }
  assert(Math.max(...times) < MOST_MS, `The slowest took over ${MOST_MS} ms.`);
} finally {
  for (const server of servers.reverse()) await server.stop();
  await redis.stop();
  service.close().closeAllConnections();
}
