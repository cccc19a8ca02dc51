import type { Grants } from './node-type.ts';
import type { Attributes, LogLevel } from './wire.ts';

/** What is known of a message that comes in by a node's own door, besides its body. */
export interface Arrival {
  /** Another with the same key within 24 hours is dropped. */
  readonly key?: string;
  readonly group?: string;
  readonly attributes?: Attributes;
}

export interface HookRequest {
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly query: Readonly<Record<string, string | undefined>>;
  readonly body: Uint8Array;
  /** Default: UTF-8. */
  readonly charset?: string;
}

export interface HookArrival extends Arrival {
  /** Stands in for the request's body, where that only wraps the message. */
  readonly body?: Uint8Array;
}

/** A request to a node's own URL, from a caller that is not yet known. */
export interface HookCall {
  /** Called only once the node is known to exist. */
  read(): Promise<HookRequest>;
  /** Called once the node has found the request genuine. Throws to refuse it. */
  admit(): void;
}

export interface ListenerContext {
  readonly grants: Grants;
  /** Resolves once the message is durable. Messages keep the order of the calls that were awaited. */
  send(body: string, arrival?: Arrival): Promise<void>;
  log(level: LogLevel, text: string): void;
}

export interface Listener {
  close(): Promise<void>;
}
