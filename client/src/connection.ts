import type { Http } from './http.ts';
import type { RetryOptions } from './retry.ts';
import type { Sender } from './sender.ts';

/** What the handles of one client share. */
export interface Connection {
  readonly http: Http;
  readonly retrying: RetryOptions;
  /** By the node's path, so that order holds across handles on one node. */
  readonly senders: Map<string, Sender>;
}

export interface Pausable {
  pause(): Promise<void>;
  resume(): Promise<void>;
}

export const pausable = (http: Http, base: string): Pausable => ({
  pause: () => http.json('POST', `${base}/pause`),
  resume: () => http.json('POST', `${base}/resume`),
});
