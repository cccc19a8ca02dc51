import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Redis } from 'ioredis';

/** What the only tenant still keeps. All of it is zero once every message is settled and clean-up has run. */
export async function leftovers(redis: Redis, data: string) {
  const [usage] = await redis.keys('millrace:{*}:usage');
  if (!usage) throw new Error("The tenant's usage was not found in Redis.");
  const tenant = /\{(.*)\}/.exec(usage)?.[1] ?? '';
  const folders = await Promise.all([tenant, '.partial'].map((name) => list(join(data, 'bulk', name))));
  return {
    queuedBytes: Number((await redis.hget(usage, 'bytes')) ?? Number.NaN),
    bulkFiles: folders.flat().length,
    bulkRecords: await redis.hlen(usage.replace(/usage$/, 'bulk')),
  };
}

/** A tenant has no folder until its first body spills. */
const list = (folder: string) =>
  readdir(folder).catch((error) => (error.code === 'ENOENT' ? [] : Promise.reject(error)));
