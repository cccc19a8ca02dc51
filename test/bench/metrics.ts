// `npm run bench:metrics [-- COUNT]`: the time for a page of metrics among COUNT stored, against a tenth as many.
import assert from 'node:assert/strict';
import { createClient, type MetricInput, type MetricQuery } from '../../client/src/index.ts';
import { spawnServer } from '../support/server.ts';

const COUNT = Number(process.argv[2] ?? 1_000_000);
const PAGE = 100;
const ROUNDS = 101;
const START = Date.UTC(2024, 0, 1);

const metricAt = (index: number): MetricInput => ({
  environment: `env-${index % 2}`,
  pipeline: `pipeline-${index % 5}`,
  name: `metric-${index % 7}`,
  dataset: 'orders',
  runId: `run-${Math.floor(index / 500)}`,
  value: index,
  unit: 'COUNT',
  timestamp: START + index,
});

const queriesFor = (count: number): Record<string, MetricQuery> => ({
  'no filter': {},
  environment: { environment: 'env-1' },
  pipeline: { pipeline: 'pipeline-1' },
  name: { name: 'metric-1' },
  'all three': { environment: 'env-1', pipeline: 'pipeline-1', name: 'metric-1' },
  'name, from the middle': { name: 'metric-1', from: START + count / 2, to: START + count },
  'no match': { environment: 'env-1', name: 'absent' },
});

const median = (times: number[]): number => times.sort((a, b) => a - b)[times.length >> 1];

const server = await spawnServer();
try {
  const client = createClient({ url: server.url, key: server.adminKey });
  const sides = [];
  for (const count of [COUNT / 10, COUNT]) {
    await client.tenants.create(`with-${count}`);
    const tenant = client.tenant(`with-${count}`);
    const began = performance.now();
    for (let at = 0; at < count; at += 1000)
      await tenant.hub.persistMetric(
        Array.from({ length: Math.min(1000, count - at) }, (_, index) => metricAt(at + index)),
      );
    const rate = Math.round(count / ((performance.now() - began) / 1000));
    const { telemetryBytes } = (await tenant.usage()).used;
    assert.equal((await tenant.hub.queryMetrics({ limit: 1 })).items[0].value, 0, 'The oldest metrics were dropped.');
    console.log(`Stored ${count} at ${rate} a second, counted as ${Math.round(telemetryBytes / count)} bytes each.`);
    sides.push({ hub: tenant.hub, queries: queriesFor(count) });
  }
  let worst = 0;
  for (const name of Object.keys(sides[0].queries)) {
    const times: number[][] = [[], []];
    // The two take turns, so that whatever else the machine does falls on both.
    for (let round = 0; round < ROUNDS; round++)
      for (const [side, { hub, queries }] of sides.entries()) {
        const began = performance.now();
        const { items } = await hub.queryMetrics({ ...queries[name], limit: PAGE });
        times[side].push(performance.now() - began);
        assert.equal(items.length, name === 'no match' ? 0 : PAGE);
      }
    const [few, many] = times.map(median);
    worst = Math.max(worst, many / few);
    console.log(
      `${name.padEnd(22)} ${few.toFixed(1)} ms against ${many.toFixed(1)} ms: ${(many / few).toFixed(2)} times`,
    );
  }
  assert(worst <= 2, 'A page took over twice as long among ten times as many.');
} finally {
  await server.stop();
}
