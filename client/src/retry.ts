import { isTransient, type MillraceError } from './errors.ts';

const FIRST_DELAY_MS = 100;
const MAX_DELAY_MS = 5000;

export interface RetryOptions {
  /** How long the server may be unavailable. Waiting for room, after a 429, does not count. */
  retryForMs: number;
  /** Ends the waiting, with the last failure. It leaves a request in flight alone. */
  signal?: AbortSignal;
  onRetry?(error: MillraceError): void;
}

function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : milliseconds);
    signal?.addEventListener('abort', wake);
  });
}

/** Repeats a request that is safe to repeat, for as long as it fails in a way that may pass. */
export async function retry<Answer>(request: () => Promise<Answer>, options: RetryOptions): Promise<Answer> {
  let downSince: number | undefined;
  for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(delayMs * 2, MAX_DELAY_MS)) {
    try {
      return await request();
    } catch (error) {
      if (!isTransient(error) || options.signal?.aborted) throw error;
      downSince = error.status === 429 ? undefined : (downSince ?? Date.now());
      if (downSince !== undefined && Date.now() - downSince >= options.retryForMs) throw error;
      options.onRetry?.(error);
      await sleep(error.retryAfterMs || delayMs * (0.5 + Math.random() / 2), options.signal);
      if (options.signal?.aborted) throw error;
    }
  }
}

/** Not `randomUUID`, which browsers withhold from pages served over plain HTTP. */
export const newIdempotencyKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');
