import type { Attributes, BulkLink, EdgeState, Failure } from './wire.ts';

/** A network's `traces`, as written in its file. */
export interface TraceSettings {
  enabled?: boolean;
  keepFor?: string;
  keepBodies?: boolean;
}

export type HopOutcome =
  'accepted' | 'sent' | 'split' | 'joined' | 'held' | 'filtered' | 'delivered' | 'dead-lettered' | 'replayed';

/** What one node did with a message. */
export interface TraceHop {
  network: string;
  node: string;
  at: string;
  outcome: HopOutcome;
  /** Counting the one that settled it. */
  attempts: number;
  /** The node that it came from. */
  from?: string;
  /** The nodes that it was sent to. */
  to: string[];
  /** Why it became a dead letter, or why the attempt before the last one failed. */
  error?: Failure;
  /** Present if what the node sent was kept. It names the hop, to read that body or to replay it. */
  kept?: string;
}

/** An edge that the message is on now. `state` is the edge's. */
export interface TraceWait {
  network: string;
  from: string;
  to: string;
  since: string;
  state: EdgeState;
}

export interface Trace {
  trackingId: string;
  /** Oldest first. */
  hops: TraceHop[];
  parents: string[];
  children: string[];
  waiting: TraceWait[];
  /** False if its first hops have expired, or it has more hops or children than are listed. */
  complete: boolean;
}

/** Give `key`, or `attribute` and `value`. */
export interface TraceQuery {
  key?: string;
  attribute?: string;
  value?: string;
  network?: string;
  limit?: number;
  cursor?: string;
}

export interface TraceMatch {
  trackingId: string;
  network: string;
  /** Where it came in with the key, or was given the attribute. */
  node: string;
}

/** A message as a node sent it. */
export interface KeptMessage {
  type: string;
  group: string | null;
  attributes: Attributes;
  /** Absent when the message spilled. */
  body?: string;
  bulk?: BulkLink;
}

export interface HopReplay {
  /** A hop's `kept`. */
  hop: string;
  /** Default: every node that the hop sent to. */
  to?: string;
}

export interface RangeReplay {
  since: string;
  /** Default: now. */
  until?: string;
  cursor?: string;
}

export interface Replayed {
  replayed: number;
  /** The cursor with which to ask for the rest, or null if there is no more. */
  next: string | null;
}
