import { type Cipher, type Logger, redisClient } from '@millrace/engine';
import type { Redis } from 'ioredis';
import type { OwnRedis } from './store/records.ts';

const CONTEXT = 'redis';

/** `url` may hold a password, so only the rest of it is kept in the clear. */
export function sealAddress(url: string, cipher: Cipher): OwnRedis {
  const parsed = URL.parse(url);
  const where = parsed ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : url;
  return { where, sealedUrl: cipher.seal(Buffer.from(url), CONTEXT).toString('base64') };
}

/** Resolves after the first try, whatever came of it: one tenant's Redis being down must not fail anything else. */
export async function openOwnRedis({ where, sealedUrl }: OwnRedis, cipher: Cipher, log?: Logger): Promise<Redis> {
  const redis = redisClient(cipher.open(Buffer.from(sealedUrl, 'base64'), CONTEXT).toString());
  let reported = false;
  redis.on('ready', () => {
    reported = false;
  });
  redis.on('error', ({ message: cause }: Error) => {
    if (!reported) log?.warn({ redis: where, cause }, "Cannot reach a tenant's own Redis; reconnecting.");
    reported = true;
  });
  await redis.connect().catch(() => {});
  return redis;
}
