import { randomBytes } from 'node:crypto';
import { Redis } from 'ioredis';
import { expect, it, onTestFinished } from 'vitest';
import { startRedis } from '../../../test/support/redis.ts';
import { createCipher } from '../cipher.ts';
import { AuditLog } from './audit-log.ts';

it('keeps only the newest entries, and records on a full Redis', async () => {
  const server = await startRedis();
  onTestFinished(() => server.stop());
  const redis = new Redis(server.url);
  onTestFinished(() => redis.disconnect());
  const log = new AuditLog(redis, 3);
  const tenant = { id: 'acme', cipher: createCipher(randomBytes(32)) };
  await redis.config('SET', 'maxmemory', 1);
  for (const action of 'abcde') await log.record(tenant, { actor: { kind: 'operator' }, action, target: {} });
  expect((await log.list(tenant, {})).items.map(({ action }) => action)).toEqual(['e', 'd', 'c']);
});
