import { Redis } from 'ioredis';
import { MillraceError, messageOf } from '../model/errors.ts';
import type { Logger } from '../ports.ts';

const SILENCE_MS = 8000;
const RETRY_MS = 100;
const LONGEST_RETRY_MS = 1000;

const DISCONNECTED =
  /^(Stream isn't writeable|Connection is closed|Reached the max retries per request|Socket timeout)/;
const NOT_SERVING = /^(LOADING|BUSY|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|NOREPLICAS|MISCONF|OOM) /;

/** Connects `redis`, which must be lazy. Rejects if the first try fails; afterwards it reconnects for ever. */
export async function establish(redis: Redis, onLoss: (error: Error) => void): Promise<Redis> {
  let cause: Error | undefined;
  let reported = true;
  redis.on('ready', () => {
    reported = false;
  });
  redis.on('error', (error: Error) => {
    cause = error;
    if (!reported) onLoss(error);
    reported = true;
  });
  try {
    await redis.connect();
    return redis;
  } catch (error) {
    redis.disconnect();
    throw cause ?? error;
  }
}

/**
 * A command is sent once or refused at once, never queued or resent: a write whose reply was lost may have happened,
 * and only its caller knows whether it can be repeated.
 */
export const redisClient = (urlOrSocketPath: string): Redis =>
  new Redis(urlOrSocketPath, {
    lazyConnect: true,
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    socketTimeout: SILENCE_MS,
    retryStrategy: (tries: number): number => Math.min(tries * RETRY_MS, LONGEST_RETRY_MS),
    // A primary that became a replica answers READONLY until the connection is made anew.
    reconnectOnError: (error: Error): boolean => error.message.startsWith('READONLY'),
  });

export const connectRedis = (urlOrSocketPath: string, log: Logger): Promise<Redis> =>
  establish(redisClient(urlOrSocketPath), (error) =>
    log.warn({ cause: error.message }, 'Lost the connection to Redis; reconnecting.'),
  );

/** The refusal to give when `error` means that Redis is away or cannot serve. */
export function asUnavailable(error: unknown): MillraceError | undefined {
  if (error instanceof MillraceError) return error.code === 'STORE_UNAVAILABLE' ? error : undefined;
  const text = messageOf(error);
  if (!DISCONNECTED.test(text) && !NOT_SERVING.test(text)) return undefined;
  const state = NOT_SERVING.exec(text)?.[1];
  const detail = state ? `Redis cannot serve the request (${state}).` : 'Redis cannot be reached.';
  return new MillraceError('STORE_UNAVAILABLE', detail, {
    kind: 'unavailable',
    fix: 'Try again shortly. A send may or may not have been stored, so resend it with the same idempotency key.',
    retryAfterMs: LONGEST_RETRY_MS,
    cause: error,
  });
}
