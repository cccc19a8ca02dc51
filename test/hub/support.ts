import { createClient } from '../../client/src/index.ts';

export const KEY = {
  environment: 'prod',
  dataset: 'orders',
  pipeline: 'daily-ingest',
  partition: '2024-01-15',
  runId: 'run-001',
};

export const hubOf = (server, { name, key }) => createClient({ url: server.url, key }).tenant(name).hub;

/** Deploys a network that hears `types`, and gives a function that takes the data of the next events. */
export async function listenFor(tenant, ...types: string[]) {
  const network = await tenant.deploy({
    name: 'heard',
    nodes: { events: { type: 'events', types }, out: { type: 'external' } },
    edges: [{ from: 'events', to: 'out' }],
  });
  return async (count: number) => (await network.receive(count)).map((body) => JSON.parse(body).data);
}

export const streamNode = (redis, fields = {}) => ({
  type: 'redis-stream',
  host: '127.0.0.1',
  port: redis.port,
  tls: 'off',
  stream: 'telemetry',
  field: 'record',
  ...fields,
});
