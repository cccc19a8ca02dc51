import { ok, type TestTenant } from '../support/fixtures.ts';

const MINUTE_MS = 60_000;
const DAY_MS = 1440 * MINUTE_MS;
const DAILY = { environment: 'prod', dataset: 'orders', pipeline: 'daily-ingest' };

/** Six nightly runs, of which run-001 is the last, a failed export, and their lineage and contract. */
export async function fillHub(tenant: TestTenant) {
  const records: object[] = [];
  const add = (type: string, data: object) => records.push({ type, data });
  const quality = { minScore: 0.98 };
  const schemaWith = (id: string, more = {}) => ({
    type: 'object',
    required: ['id'],
    properties: { id: { type: id }, amount: { type: 'number' }, ...more },
  });
  const currency = { currency: { type: 'string' } };
  const description = 'One order from the shop.';
  await ok(tenant.put('/hub/contracts/orders', { description, schema: schemaWith('integer'), quality }));
  await ok(tenant.put('/hub/contracts/orders?force=true', { schema: schemaWith('string', currency), quality }));

  const nights = [
    [118_200, 99_700],
    [131_900, 99_620],
    [127_400, 97_300],
    [96_800, 99_100],
    [142_300, 99_800],
    [150_000, 99_500],
  ] as const;
  for (const [night, [count, passed]] of nights.entries()) {
    const runId = night === 5 ? 'run-001' : `backfill-${night + 1}`;
    const key = { ...DAILY, partition: `2024-01-${10 + night}`, runId };
    const start = Date.now() - (5.2 - night) * DAY_MS;
    const timestamp = Math.round(start + count * 4);
    const about = { ...DAILY, runId, timestamp };
    add('transition', { key, state: 'RUNNING', reason: 'Scheduled', timestamp: Math.round(start) });
    add('metric', { ...about, name: 'records.processed', value: count, unit: 'COUNT' });
    for (const [stage, value] of Object.entries({ extract: count, enrich: 330_000 - count, load: count / 3 }))
      add('metric', { ...about, stage, name: 'stage.duration', value, unit: 'MILLISECONDS' });
    const rules = [
      { name: 'id is unique', passed: 99_950, failed: 50 },
      { name: 'amount in range', passed: passed + 50, failed: 99_950 - passed },
    ];
    add('quality', { ...about, total: 100_000, passed, rules });
    add('transition', { key, state: 'COMPLETED', timestamp });
  }

  const key = { environment: 'staging', dataset: 'revenue', pipeline: 'export', runId: '<b>run</b> 7/a?x=1' };
  const ago = (minutes: number) => Date.now() - minutes * MINUTE_MS;
  add('transition', { key, state: 'RUNNING', timestamp: ago(50) });
  add('checkpoint', { key, stage: 'extract', position: { offset: 42_000 }, timestamp: ago(41) });
  add('failure', { key, stage: 'load', reason: 'The warehouse refused the login.', timestamp: ago(33) });
  add('transition', { key, state: 'FAILED', timestamp: ago(33) });

  for (const [source, destination, pipeline, from, to, operation] of [
    ['raw-orders', 'enriched-orders', 'daily-ingest', 'amount', 'total_amount', 'SUM'],
    ['postgres://shop/customers', 'enriched-orders', 'daily-ingest', 'country', 'region', 'LOOKUP'],
    ['enriched-orders', 'revenue', 'export', 'total_amount', 'gross', 'SUM'],
    ['enriched-orders', 'forecast', 'plan', 'region', 'region', 'COPY'],
    ['forecast', 'enriched-orders', 'score', 'expected', 'expected', 'COPY'],
    ['revenue', 'revenue', 'export', 'gross', 'to_date', 'SUM'],
  ])
    add('lineage', { source, destination, pipeline, fields: [{ source: from, destination: to, operation }] });
  await ok(tenant.post('/hub/records', records));
}
