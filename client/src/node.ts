import type {
  Accepted,
  Backfill,
  BackfillRequest,
  Json,
  LogEntry,
  OutgoingMessage,
  Page,
  PageRequest,
  PipelineRun,
  RunState,
} from '@millrace/engine/wire';
import { bodyReader } from './bodies.ts';
import { type Connection, type Pausable, pausable } from './connection.ts';
import { type ConsumeOptions, Consumer, type Handler } from './consumer.ts';
import { type Receiver, receiver } from './receiver.ts';
import { Sender, type SendOptions } from './sender.ts';
import type { UploadOptions, UploadSource } from './upload.ts';

/** The four ways to send share one order: that of the calls. Each resolves once its messages are durable. */
export interface NodeClient extends Pausable, Receiver {
  /** Sends a string, or any other value as JSON, and gives its tracking id. Calls that overlap share a request. */
  send(body: unknown, options?: SendOptions): Promise<string>;
  /** Sends each value, reading no faster than the server accepts them, and gives their number. */
  sendAll(bodies: Iterable<unknown> | AsyncIterable<unknown>, options?: Omit<SendOptions, 'key'>): Promise<number>;
  /** Sends all of the messages or none. */
  sendBatch(messages: readonly OutgoingMessage[], options?: { key?: string }): Promise<Accepted>;
  /** Streams one message of any size. */
  upload(source: UploadSource, options?: UploadOptions): Promise<Accepted>;
  /** Hands each message to `handler`, one at a time and in order, until it is stopped. */
  consume(handler: Handler, options?: ConsumeOptions): Promise<void>;
  /** Makes a timer tick now. */
  fire(): Promise<Accepted>;
  /** How far a poller has come; undefined before its first poll. */
  cursor(): Promise<Json | undefined>;
  /** Makes a poller forget what it has sent, and start from `cursor`, or else from the beginning. */
  resetCursor(cursor?: Json): Promise<void>;
  /** A pipeline's runs, newest first. */
  runs(query?: PageRequest & { state?: RunState }): Promise<Page<PipelineRun>>;
  /** Starts a run of a pipeline for each partition in a range. */
  backfill(range: BackfillRequest): Promise<Backfill>;
  /** Newest first. */
  logs(page?: PageRequest): Promise<Page<LogEntry>>;
}

export function nodeClient({ http, retrying, senders }: Connection, base: string): NodeClient {
  const sender = senders.get(base) ?? new Sender(http, base, retrying);
  senders.set(base, sender);
  const requests = receiver(http, base);
  return {
    ...pausable(http, base),
    ...requests,
    send: (body, options) => sender.send(body, options),
    sendAll: (bodies, options) => sender.sendAll(bodies, options),
    sendBatch: (messages, options) => sender.sendBatch(messages, options),
    upload: (source, options) => sender.upload(source, options),
    consume: (handler, options = {}) => {
      const reading = { ...retrying, signal: options.signal };
      return new Consumer(requests, (message) => bodyReader(http, message, reading), handler, options).run();
    },
    fire: () => http.json('POST', `${base}/fire`),
    cursor: async () => (await http.json<{ cursor?: Json }>('GET', `${base}/cursor`)).cursor,
    resetCursor: async (cursor) => void (await http.json('POST', `${base}/cursor/reset`, { json: { cursor } })),
    runs: (query) => http.json('GET', `${base}/runs`, { query }),
    backfill: (json) => http.json('POST', `${base}/backfill`, { json }),
    logs: (query) => http.json('GET', `${base}/logs`, { query }),
  };
}
