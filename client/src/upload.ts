import type { Accepted } from '@millrace/engine/wire';
import { localError } from './errors.ts';
import type { Http } from './http.ts';
import { newIdempotencyKey, type RetryOptions, retry } from './retry.ts';

/** A stream can be read once, so it is never resent. A function that opens one is called for each try. */
export type UploadSource = string | Uint8Array | Blob | AsyncIterable<Uint8Array> | (() => AsyncIterable<Uint8Array>);

export interface UploadOptions {
  /** Messages with a key that the node has seen in the last 24 hours are dropped. Default: a random one. */
  key?: string;
  group?: string;
  /** Default: UTF-8. */
  charset?: string;
  /** A stream's length, if known, so that one that is too large is refused before it is sent. */
  bytes?: number;
}

export async function upload(
  http: Http,
  nodePath: string,
  source: UploadSource,
  options: UploadOptions,
  retrying: RetryOptions,
): Promise<Accepted> {
  const headers = {
    'content-type': `text/plain; charset=${options.charset ?? 'utf-8'}`,
    'idempotency-key': options.key ?? newIdempotencyKey(),
    'millrace-group': options.group,
    'content-length': options.bytes?.toString(),
  };
  const post = (body: RequestInit['body']): Promise<Accepted> =>
    http.json('POST', `${nodePath}/messages`, {
      headers,
      body,
      signal: retrying.signal,
      waitMs: Number.POSITIVE_INFINITY,
    });

  /** fetch reports a source that fails as a lost connection, which would be retried in vain. */
  const postStream = async (chunks: AsyncIterable<Uint8Array>): Promise<Accepted> => {
    const iterator = chunks[Symbol.asyncIterator]();
    let failure: unknown;
    let sent = 0;
    const body = new ReadableStream<Uint8Array>({
      async pull(controller): Promise<void> {
        let next: IteratorResult<Uint8Array>;
        try {
          next = await iterator.next();
          sent += next.done ? 0 : next.value.length;
          if (options.bytes !== undefined && (next.done ? sent < options.bytes : sent > options.bytes)) {
            const detail = `The body is not the ${options.bytes} bytes long that it was said to be.`;
            throw localError('WRONG_LENGTH', detail, 'If it is a file, wait until it has been written.');
          }
        } catch (error) {
          failure = error;
          throw error;
        }
        if (next.done) controller.close();
        else controller.enqueue(next.value);
      },
    });
    try {
      return await post(body);
    } catch (error) {
      const cause = failure ?? error;
      iterator.return?.().catch(() => undefined);
      throw cause;
    }
  };

  if (typeof source === 'function') return retry(() => postStream(source()), retrying);
  if (typeof source === 'object' && Symbol.asyncIterator in source) return postStream(source);
  return retry(() => post(source as RequestInit['body']), retrying);
}
