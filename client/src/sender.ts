import type { Accepted, OutgoingMessage } from '@millrace/engine/wire';
import { bodyOf } from './bodies.ts';
import { isBadContent, localError } from './errors.ts';
import type { Http } from './http.ts';
import { newIdempotencyKey, type RetryOptions, retry } from './retry.ts';
import { type UploadOptions, type UploadSource, upload } from './upload.ts';

export const BATCH_MESSAGES = 1000;
/** In characters of JSON, so that a batch is within the server's 32 MiB whatever they are. */
export const BATCH_SIZE = 4 * 2 ** 20;
const BUFFER_SIZE = 64 * 2 ** 20;
/** What a waiting message costs beside its text. */
const OVERHEAD = 256;

export type SendOptions = Omit<OutgoingMessage, 'body'>;

interface Waiting {
  resolve(trackingId: string): void;
  reject(error: unknown): void;
}

/** Messages that go in one request, or a request of its own. */
type Turn =
  | { messages: (Waiting & { json: string })[]; size: number }
  | { request(): Promise<void>; reject(error: unknown): void };

/** Sends for one node in call order, with one request in flight. Whatever is sent meanwhile shares the next. */
export class Sender {
  readonly #http: Http;
  readonly #path: string;
  readonly #retrying: RetryOptions;
  readonly #turns: Turn[] = [];
  #buffered = 0;
  #draining: Promise<void> | undefined;

  constructor(http: Http, nodePath: string, retrying: RetryOptions) {
    this.#http = http;
    this.#path = nodePath;
    this.#retrying = retrying;
  }

  send(value: unknown, options: SendOptions = {}): Promise<string> {
    return new Promise((resolve, reject) => {
      const json = JSON.stringify({ ...options, body: bodyOf(value) });
      const size = json.length + OVERHEAD;
      if (this.#buffered >= BUFFER_SIZE) {
        const fix = 'Await earlier sends before making more, or use `sendAll`.';
        throw localError('SEND_BUFFER_FULL', 'This message was not sent: 64 MiB are already waiting.', fix);
      }
      this.#buffered += size;
      const last = this.#turns.at(-1);
      if (last && 'messages' in last && last.messages.length < BATCH_MESSAGES && last.size + size <= BATCH_SIZE) {
        last.messages.push({ json, resolve, reject });
        last.size += size;
      } else this.#enqueue({ messages: [{ json, resolve, reject }], size });
    });
  }

  /** Reads ahead by about a batch, so a source of any length takes little memory. */
  async sendAll(
    values: Iterable<unknown> | AsyncIterable<unknown>,
    options: Omit<SendOptions, 'key'> = {},
  ): Promise<number> {
    const failures: unknown[] = [];
    let last: Promise<unknown> | undefined;
    let count = 0;
    try {
      for await (const value of values) {
        if (failures.length > 0) break;
        last = this.send(bodyOf(value), options).catch((error) => failures.push(error));
        count++;
        if (this.#buffered >= BATCH_SIZE) await last;
      }
    } finally {
      await last;
    }
    if (failures.length > 0) throw failures[0];
    return count;
  }

  sendBatch(messages: readonly OutgoingMessage[], options: { key?: string } = {}): Promise<Accepted> {
    const body = JSON.stringify({ messages });
    return this.#alone(() => this.#postBatch(body, options.key));
  }

  upload(source: UploadSource, options: UploadOptions = {}): Promise<Accepted> {
    return this.#alone(() => upload(this.#http, this.#path, source, options, this.#retrying));
  }

  #alone(request: () => Promise<Accepted>): Promise<Accepted> {
    return new Promise((resolve, reject) => this.#enqueue({ request: () => request().then(resolve), reject }));
  }

  #enqueue(turn: Turn): void {
    this.#turns.push(turn);
    // Starting a tick later lets the sends of one loop share a batch.
    this.#draining ??= Promise.resolve().then(() => this.#drain());
  }

  async #drain(): Promise<void> {
    for (let turn = this.#turns.shift(); turn; turn = this.#turns.shift()) {
      try {
        await ('messages' in turn ? this.#deliver(turn.messages) : turn.request());
        if ('messages' in turn) this.#buffered -= turn.size;
      } catch (error) {
        // Nothing may overtake a message that could still be sent again, so all that waits fails with it.
        for (const failed of isBadContent(error) ? [turn] : [turn, ...this.#turns.splice(0)]) {
          if ('messages' in failed) this.#buffered -= failed.size;
          for (const { reject } of 'messages' in failed ? failed.messages : [failed]) reject(error);
        }
      }
    }
    this.#draining = undefined;
  }

  /** A batch is all or nothing, so one that is refused is halved until only the message at fault fails. */
  async #deliver(messages: (Waiting & { json: string })[]): Promise<void> {
    try {
      const { trackingIds } = await this.#postBatch(`{"messages":[${messages.map(({ json }) => json).join()}]}`);
      for (const [index, { resolve }] of messages.entries()) resolve(trackingIds[index] as string);
    } catch (error) {
      if (!isBadContent(error)) throw error;
      if (messages.length === 1) return messages[0]?.reject(error);
      await this.#deliver(messages.slice(0, messages.length >> 1));
      await this.#deliver(messages.slice(messages.length >> 1));
    }
  }

  #postBatch(body: string, key: string = newIdempotencyKey()): Promise<Accepted> {
    const headers = { 'content-type': 'application/json', 'idempotency-key': key };
    const call = { headers, body, signal: this.#retrying.signal };
    return retry(() => this.#http.json('POST', `${this.#path}/batches`, call), this.#retrying);
  }
}
