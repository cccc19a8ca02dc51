import type { Attributes, Failure, HopOutcome } from '../model/wire.ts';
import type { IdRuns, Runs } from './runs.ts';

/** Messages that were put on an edge. The names are those at the time. */
export type Sent = [edgeUid: string, from: string, to: string, runs: Runs];

/** What one commit did with the messages of one origin. */
export interface Segment {
  readonly network: string;
  /** A replay has none. */
  readonly node?: string;
  /** The outcome of all that it settled or began, where that does not follow from what was sent. */
  readonly as?: Extract<HopOutcome, 'accepted' | 'delivered' | 'replayed'>;
  /** The edge that the node read. */
  readonly by?: [edgeUid: string, from: string];
  /** Consumed from that edge. */
  took?: Runs;
  /** Still at its head, to be run again. */
  busy?: Runs;
  held?: Runs;
  /** Held before, and now let go. */
  freed?: Runs;
  born?: [runs: Runs, parents: IdRuns][];
  /** `joined` is 1 where the children have other parents too. */
  children?: [offset: number, ids: IdRuns, joined: 0 | 1][];
  sent?: Sent[];
  /** Messages that failed on their way. `dead` is the edge whose dead letter one became. */
  troubles?: [offset: number, attempts: number, failure: Failure | null, dead?: [from: string, to: string]][];
}

/** The attributes that one commit gave to the messages of one origin. */
export interface Given {
  readonly node: string;
  readonly attributes: [offset: number, attributes: Attributes][];
}

export interface TracePart {
  readonly origin: string;
  lowest: number;
  highest: number;
  readonly segment: Segment;
  given?: Given;
}

/** What a commit adds to its network's ring. */
export interface TraceWrite {
  readonly keepMs: number;
  readonly keepFrames: boolean;
  readonly parts: readonly TracePart[];
}
