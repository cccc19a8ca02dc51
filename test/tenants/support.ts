import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { apiAt } from '../support/fixtures.ts';

/** Requests under a tenant's path, with the operator's key. */
export const operatorOf = (server, tenant) => apiAt(`${server.url}/v1/tenants/${tenant.name}`, server.adminKey);

export const refusal = async (pending) => {
  const { status, body } = await pending;
  return [status, body.code];
};

export const textOf = (kibibytes: number) => 'x'.repeat(kibibytes * 1024);

export function clientOf(address: string) {
  const redis = new Redis(address).on('error', () => {});
  onTestFinished(() => redis.disconnect());
  return redis;
}

export const idOf = (redis: Redis, { name }) => redis.hget('millrace:{server}:tenant-ids', name);

const READERS = {
  string: (key) => ['GET', key],
  hash: (key) => ['HGETALL', key],
  list: (key) => ['LRANGE', key, 0, -1],
  set: (key) => ['SMEMBERS', key],
  zset: (key) => ['ZRANGE', key, 0, -1],
  stream: (key) => ['XRANGE', key, '-', '+'],
  none: (key) => ['EXISTS', key],
};

/** Every key's name, with all that it holds as text. */
export async function contentsOf(redis: Redis) {
  const read = async (key) => [key, [await redis.call(...READERS[await redis.type(key)](key))].flat(9).join('\n')];
  return Promise.all((await redis.keys('*')).map(read));
}

/** The keys that hold `text`, in their name or their content. */
export const keysWith = async (redis: Redis, text: string) =>
  (await contentsOf(redis)).filter((parts) => parts.join().includes(text)).map(([key]) => key);

export const filesIn = async (folder: string) =>
  (await readdir(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
