import type { Attributes } from './wire.ts';

/** A body that spilled to bulk storage. */
export interface BulkRef {
  readonly id: string;
  readonly bytes: number;
  /** Hexadecimal, of the UTF-8 text. */
  readonly sha256: string;
}

export type Body = string | BulkRef;

export interface Message {
  /** Unique to this message on this edge, and the same on every attempt. */
  readonly id: string;
  /** Stays with the message across hops. */
  readonly trackingId: string;
  /** The tracking ids of the messages that it was split from. */
  readonly parents: readonly string[];
  /** The node at the start of the edge that it came by. */
  readonly source: string;
  readonly type: string;
  readonly group: string | null;
  readonly attributes: Readonly<Attributes>;
  /** How many edges of a cycle it has crossed. */
  readonly hops: number;
  /** It descends from one of the tenant's events, and so causes none. */
  readonly quiet?: boolean;
  /** From 1. */
  readonly attempt: number;
  readonly body: Body;
}

/** What a node yields. A `Message` is one, so returning the input passes it on untouched. */
export interface Output {
  /** A string of any size, which the engine spills if it must, or a body that has spilled already. */
  readonly body: Body;
  /** Used unless the node says `sends`. Default: `text`. */
  readonly type?: string;
  /** The names of the nodes to send it to. Default: along every edge. */
  readonly to?: readonly string[];
  /** Marks it as part of a split even when it is the only output. Several outputs always are. */
  readonly part?: boolean;
  /** Added to those of the input. */
  readonly attributes?: Readonly<Attributes>;
  /** Default: the input's. */
  readonly group?: string | null;
  /** The held messages that it is made of, in place of the input. A lone one lends it its tracking id. */
  readonly from?: readonly Message[];
  /** Makes it a dead letter of the edge that the input came by: a bad part of a message whose other parts go on. */
  readonly rejected?: Error;
  /** Makes it a dead letter of each edge that it would have taken, so that a replay sends it on. */
  readonly withheld?: Error;
}
