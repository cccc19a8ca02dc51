import { type Logger, MillraceError } from '@millrace/engine';
import type { Redis } from 'ioredis';

const OLDEST_MAJOR_VERSION = 7;

/** INFO, and not CONFIG, because hosted services turn CONFIG off. */
export async function readInfo(redis: Redis): Promise<Record<string, string | undefined>> {
  const lines = (await redis.info()).split('\r\n');
  return Object.fromEntries(lines.map((line) => line.split(':', 2)));
}

/** Refuses a Redis on which accepted messages would be lost in ordinary running. */
export function checkRedisInfo(info: Record<string, string | undefined>): void {
  const { redis_version: version = '', maxmemory_policy: policy } = info;
  if (Number.parseInt(version, 10) < OLDEST_MAJOR_VERSION) {
    throw new MillraceError('REDIS_TOO_OLD', `Redis ${version} is too old for Millrace.`, {
      fix: `Use Redis ${OLDEST_MAJOR_VERSION} or later, or Valkey.`,
    });
  }
  if (policy !== undefined && policy !== 'noeviction') {
    throw new MillraceError(
      'REDIS_EVICTS',
      `This Redis evicts keys when it is full (maxmemory-policy is ${policy}), which would lose accepted messages.`,
      { fix: 'Set maxmemory-policy to noeviction.' },
    );
  }
}

export async function checkRedis(redis: Redis): Promise<void> {
  checkRedisInfo(await readInfo(redis));
}

/** Says what a crash of this Redis would cost, unless it is nothing. */
export async function warnUnlessDurable(redis: Redis, log: Logger): Promise<void> {
  const fix = 'Set appendonly yes and appendfsync always.';
  if ((await readInfo(redis)).aof_enabled === '0') {
    log.warn({ fix }, 'This Redis does not persist each write, so accepted messages are lost if it restarts.');
    return;
  }
  const [, appendfsync] = (await redis.config('GET', 'appendfsync').catch(() => [])) as string[];
  if (appendfsync && appendfsync !== 'always') {
    log.warn({ fix, appendfsync }, 'This Redis syncs late, so the last accepted messages are lost in a power cut.');
  }
}
