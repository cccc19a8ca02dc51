import type {
  HopReplay,
  KeptMessage,
  Page,
  RangeReplay,
  Replayed,
  Trace,
  TraceMatch,
  TraceQuery,
} from '@millrace/engine/wire';
import type { Connection } from './connection.ts';
import { type Http, path } from './http.ts';
import { retry } from './retry.ts';

export interface TraceClient {
  /** Rejects with 410 once the trace has expired, and with 404 if there never was one. */
  get(trackingId: string): Promise<Trace>;
  /** By idempotency key, or by an attribute and its value. A page is empty only if it is the last. */
  search(query: TraceQuery): Promise<Page<TraceMatch>>;
  /** The message as a hop sent it. `hop` is that hop's `kept`. */
  message(trackingId: string, hop: string): Promise<KeptMessage>;
  replay(trackingId: string, request: HopReplay): Promise<{ replayed: number }>;
}

export interface ReplayOptions extends Omit<RangeReplay, 'cursor'> {
  /** Told the total so far, after each part. */
  onProgress?(replayed: number): void;
  signal?: AbortSignal;
}

export const traceClient = (http: Http, base: string): TraceClient => ({
  get: async (id) => http.json('GET', path(base, id)),
  async search(query) {
    for (let { cursor } = query; ; ) {
      const page = await http.json<Page<TraceMatch>>('GET', base, { query: { ...query, cursor } });
      if (page.items.length > 0 || page.next === null) return page;
      cursor = page.next;
    }
  },
  message: async (id, hop) => http.json('GET', path(base, id, 'hops', hop)),
  replay: async (id, json) => http.json('POST', path(base, id, 'replay'), { json }),
});

/** It waits while the edge is full. A part whose answer was lost may have been stored, so that is not tried again. */
export async function replayEdge(
  { http, retrying }: Connection,
  base: string,
  { since, until, onProgress, signal }: ReplayOptions,
): Promise<{ replayed: number }> {
  let replayed = 0;
  let cursor: string | undefined;
  do {
    const json = { since, until, cursor };
    const part = await retry(() => http.json<Replayed>('POST', `${base}/replay`, { json, signal }), {
      onRetry: retrying.onRetry,
      retryForMs: 0,
      signal,
    });
    replayed += part.replayed;
    onProgress?.(replayed);
    cursor = part.next ?? undefined;
  } while (cursor !== undefined);
  return { replayed };
}
