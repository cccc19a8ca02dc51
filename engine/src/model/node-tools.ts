import type { Body, Message } from './message.ts';
import type { Json, LogLevel } from './wire.ts';

/** The tenant's key-value store. Values are JSON text, so long numbers keep their digits. Writes commit with the outputs. */
export interface Table {
  get(key: string): Promise<string | undefined>;
  set(key: string, json: string, options?: { ttlMs?: number }): Promise<void>;
  /** Gives the new value as this commit sees it, and never conflicts. */
  increment(key: string, by: number, options?: { ttlMs?: number }): Promise<number>;
  delete(key: string): Promise<void>;
}

export interface HttpRequest {
  url: string;
  method?: string;
  headers?: [string, string][];
  body?: string | Uint8Array;
  redirect?: 'follow' | 'manual' | 'error';
  signal?: AbortSignal;
}

export interface HttpResponse {
  url: string;
  status: number;
  statusText: string;
  headers: [string, string][];
  redirected: boolean;
  body: Uint8Array;
}

/**
 * An HTTP call under a tenant's egress rules. Any status resolves. It rejects with an `Outage` when it cannot connect,
 * is reset or times out, and with a `MillraceError` when it is refused or the answer is too large.
 */
export type Fetch = (request: HttpRequest) => Promise<HttpResponse>;

/**
 * What a node remembers for itself, such as how far it has polled. Changes commit with the outputs. It lasts as long as
 * the node's id and type. Users see and set the entry `cursor`; resetting that forgets every entry.
 */
export interface Memory {
  get(key: string): Promise<Json | undefined>;
  getMany(keys: readonly string[]): Promise<(Json | undefined)[]>;
  /** With `ttlMs` the entry is forgotten some time after that, and not before. */
  set(key: string, value: Json, options?: { ttlMs?: number }): void;
  delete(key: string): void;
}

export interface HeldSize {
  readonly messages: number;
  readonly bytes: number;
}

/** Messages that a node has consumed and will send later, in groups by key. They are as durable as on an edge. */
export interface Holding {
  /** The first message of a group starts its time, after which the group is given to the type's `expire`. */
  add(key: string, message: Message, options: { expireAfterMs: number }): Promise<HeldSize>;
  size(key: string): Promise<HeldSize>;
  /** Oldest first. */
  list(key: string): Promise<Message[]>;
  /** Ends the group, and gives its messages. */
  take(key: string): Promise<Message[]>;
}

/** What a node can do while it handles one message. */
export interface MessageTools {
  readonly table: Table;
  readonly memory: Memory;
  readonly held: Holding;
  /** Counts as an outside effect. */
  readonly fetch: Fetch;
  /** Says that something outside is about to be changed, so this message ends its commit. It throws in a trial. */
  effect(): void;
  /** The value of `secret://name`. It is kept out of the node's logs and errors. */
  secret(name: string): Promise<string>;
  log(level: LogLevel, text: string): void;
  /** The whole text, inline or spilled. Faults past `LIMITS.readableBytes`. */
  read(body: Body): Promise<string>;
  /** The UTF-8 bytes from `start` on, at any size. */
  stream(body: Body, start?: number): AsyncIterable<Uint8Array>;
  /** Stores UTF-8 bytes of any size as the body of an output: inline if they fit, else spilled. */
  write(chunks: AsyncIterable<Uint8Array>): Promise<Body>;
  /** What this message's last run passed to `again`. By then that run's outputs were committed. */
  readonly progress: Json | undefined;
  /**
   * Commits this run's outputs but keeps the message at the head of its lane, to be run again once the node's edges
   * have room. This is how one message yields without limit, and how a node acts after a commit.
   */
  again(progress: Json, options?: { afterMs?: number }): void;
}
