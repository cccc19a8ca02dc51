import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { expectProblem } from '../api/support.ts';
import { apiAt, it, ok } from '../support/fixtures.ts';
import { hubOf } from './support.ts';

const EVENTS = new URL('../../../shared/data/openlineage/events/', import.meta.url);
const GZIP = { 'content-encoding': 'gzip' };

const emitter = (server, tenant) => (body, headers?) =>
  apiAt(server.url, tenant.key).post('/api/v1/lineage', body, headers);

it("takes OpenLineage's five valid examples, and says what is wrong with the other two", async ({
  server,
  tenant,
  skip,
}) => {
  skip(!existsSync(EVENTS), 'The OpenLineage events are not in ../shared/data.');
  const [hub, emit] = [hubOf(server, tenant), emitter(server, tenant)];
  const file = (name) => readFileSync(new URL(`${name}.json`, EVENTS));
  for (const name of ['proxy-complete', 'proxy-start', 'proxy-full', 'proxy-simple', 'python-full-complete'])
    await ok(emit(gzipSync(file(name)), GZIP));
  for (const [name, reason] of [
    ['python-start', /eventTime.*offset/],
    ['spark-start', /producer.*schemaURL/],
  ]) {
    const reply = await emit(file(name));
    expectProblem(reply, 422);
    expect(reply.body.detail).toMatch(reason);
  }
  expect((await hub.queryRuns()).items.map(({ state }) => state)).toEqual(Array(3).fill('COMPLETED'));
  expect((await hub.queryRuns({ pipeline: 'my-job' })).items[0].history).toMatchObject([
    { to: 'RUNNING', timestamp: Date.parse('2019-05-09T19:49:24.201Z') },
    { to: 'COMPLETED', timestamp: Date.parse('2019-05-09T19:50:24.201Z') },
  ]);
  for (const dataset of ['my-namespace/my-output', 'my-output'])
    expect((await hub.queryLineage({ dataset })).datasets).toEqual(['my-namespace/my-input']);
  expect((await hub.queryQualityResults()).items).toMatchObject([
    { total: 2, score: 1, rules: [{ name: 'row_count_equal_to' }, { name: 'no_null_values(id)' }] },
  ]);
  expect((await hub.queryMetrics({ name: 'records.written' })).items).toMatchObject([{ value: 2000 }]);
});

it('comes to the same run and lineage in whatever order the events arrive', async ({ server, tenant }) => {
  const [hub, emit] = [hubOf(server, tenant), emitter(server, tenant)];
  for (const order of ['012', '021', '102', '120', '201', '210']) {
    const [runId, namespace] = [randomUUID(), `db-${order}`];
    const event = (eventType, second, more = {}) => ({
      eventType,
      eventTime: `2024-01-15T00:00:0${second}Z`,
      producer: 'https://example.com/emitter',
      schemaURL: 'https://example.com/schema',
      run: { runId },
      job: { namespace: 'prod', name: order },
      ...more,
    });
    const inputFields = [{ namespace, name: 'raw', field: 'amount', transformations: [{ subtype: 'AGGREGATION' }] }];
    const facets = { columnLineage: { fields: { total: { inputFields } } }, outputStatistics: 'unreadable' };
    const events = [
      event('START', 1, { inputs: ['raw', 'rates'].map((name) => ({ namespace, name })) }),
      event('RUNNING', 2, { outputs: [{ namespace, name: 'sums', facets }] }),
      event('FAIL', 3, { run: { runId, facets: { errorMessage: { message: 'Out of memory' } } } }),
    ];
    for (const index of order + order) await ok(emit(events[index]));
    const [run] = (await hub.queryRuns({ runId })).items;
    expect(run, order).toMatchObject({
      history: [
        { to: 'RUNNING', timestamp: Date.parse(events[0].eventTime) },
        { to: 'FAILED', timestamp: Date.parse(events[2].eventTime) },
      ],
      failures: [{ reason: 'Out of memory' }],
    });
    const dataset = `${namespace}/sums`;
    expect((await hub.queryLineage({ dataset })).datasets.sort()).toEqual([`${namespace}/rates`, `${namespace}/raw`]);
    expect((await hub.queryLineage({ dataset, field: 'total' })).edges).toMatchObject([
      { fields: [{ source: 'amount', operation: 'AGGREGATION' }] },
    ]);
  }
  expectProblem(await emit('not gzip', GZIP), 400);
  expectProblem(await emit(gzipSync(Buffer.alloc(17 * 2 ** 20, ' ')), GZIP), 413);
});
