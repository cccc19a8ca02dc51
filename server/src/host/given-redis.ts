import { connectRedis, type Logger, MillraceError, messageOf } from '@millrace/engine';
import type { Redis } from 'ioredis';
import { checkRedis, warnUnlessDurable } from './redis-checks.ts';

/** The part of the address that is safe to print. A mistyped URL is never echoed: its password could be anywhere. */
function publicAddress(address: string, source: string): string {
  if (address.startsWith('/')) return address;
  const url = URL.parse(address);
  if (url?.host && /^rediss?:$/.test(url.protocol) && /^(\/\d*)?$/.test(url.pathname + url.hash)) return url.host;
  throw new MillraceError('REDIS_URL_INVALID', `The address given with ${source} is not a Redis URL.`, {
    fix: 'Write redis://[USER:PASSWORD@]HOST[:PORT][/DB], with the password percent-encoded; rediss:// for TLS; or the full path of a socket.',
  });
}

export async function connectGivenRedis(address: string, log: Logger, source = '--redis'): Promise<Redis> {
  const where = publicAddress(address, source);
  try {
    return await connectRedis(address, log);
  } catch (error) {
    if (error instanceof MillraceError) throw error;
    // No `cause`: ioredis attaches the AUTH command, password and all, to its error.
    throw new MillraceError('REDIS_UNREACHABLE', `Cannot use the Redis at ${where} (${messageOf(error)}).`, {
      kind: 'unavailable',
      fix: `Check that it is running, and the address and password given with ${source}.`,
    });
  }
}

/** Holds a tenant's own Redis to the same terms as the server's. */
export async function checkOwnRedis(address: string, log: Logger): Promise<void> {
  const redis = await connectGivenRedis(address, log, 'the tenant');
  try {
    await checkRedis(redis);
    await warnUnlessDurable(redis, log);
  } finally {
    redis.disconnect();
  }
}
