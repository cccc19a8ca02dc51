import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { createTenant, ok } from '../support/fixtures.ts';
import { startRedis } from '../support/redis.ts';
import { spawnServer } from '../support/server.ts';
import { hubOf } from './support.ts';

test('keeps no name in the clear, and no key once its time is up', async () => {
  const store = await startRedis({ args: ['--rdbcompression', 'no'] });
  const [redis, server] = [new Redis(store.url), await spawnServer({ redis: store.url })];
  onTestFinished(async () => {
    await Promise.all([redis.quit(), server.stop()]);
    await store.stop();
  });
  const tenant = await createTenant(server);
  const hub = hubOf(server, tenant);
  const names = { environment: 'private', dataset: 'private', pipeline: 'private', runId: 'private' };
  await hub.transitionState(names, 'RUNNING', 'private');
  await hub.transitionState(names, 'COMPLETED');
  await hub.persistMetric(Array(450).fill({ ...names, name: 'private', value: 1, unit: 'COUNT' }));
  await hub.persistLineage({ source: 'private', destination: 'private' });
  await hub.persistQualityResult({ ...names, total: 0, passed: 0 });
  for (const key of await redis.keys('*')) expect(key + (await redis.dumpBuffer(key))).not.toContain('private');

  const expiries = await redis.keys('*:telemetry-expiry:*');
  expect(expiries).toHaveLength(4);
  for (const key of expiries) await redis.zunionstore(key, 1, key, 'WEIGHTS', 0);
  const [prefix, id] = /^millrace:{(.*?)}/.exec(expiries[0]);
  expect(await redis.zadd(`${prefix}:due`, 'XX', 'CH', 0, 'telemetry:all')).toBe(1);
  await redis.publish('millrace:hints', `${id} telemetry:all 0`);
  await expect.poll(() => redis.keys('*telemetry*')).toEqual([`${prefix}:telemetry-bytes`]);
  expect((await ok(tenant.get('/usage'))).used.telemetryBytes).toBe(0);
  expect((await hub.queryRuns()).items).toEqual([]);
});
