import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 2500;
const RETRY_MS = 50;

export interface Target {
  urls: string[];
  key: string;
}

export type Call = ReturnType<typeof caller>;

/**
 * Sends each request to the next server, and again, unchanged, until it gets one of the `expected` statuses. A broken
 * connection, silence, 429 and 503 are what faults should cause. Any other answer goes to `onSurprise`.
 */
export function caller({ urls, key }: Target, onSurprise: (text: string) => void) {
  let turn = 0;
  return async (method: string, path: string, options: { body?: unknown; key?: string; expected?: number[] } = {}) => {
    const { body, expected = [200] } = options;
    for (let tries = 0; ; tries++) {
      const answer = await fetch(urls[turn++ % urls.length] + path, {
        method,
        headers: { authorization: `Bearer ${key}`, ...(options.key && { 'idempotency-key': options.key }) },
        body: typeof body === 'string' ? body : JSON.stringify(body),
        signal: AbortSignal.timeout(PATIENCE_MS + tries * 100),
      })
        .then(async (response) => ({ status: response.status, text: await response.text() }))
        .catch(() => undefined);
      if (answer && expected.includes(answer.status)) return answer;
      if (answer && ![429, 503].includes(answer.status))
        onSurprise(`${method} ${path} was answered ${answer.status}: ${answer.text}`);
      await sleep(RETRY_MS);
    }
  };
}
