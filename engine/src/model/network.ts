import type { Json } from './wire.ts';

/** A valid network with every default filled in. Durations are in milliseconds. */
export interface Network {
  readonly maxHops: number;
  readonly nodes: readonly NetworkNode[];
  readonly edges: readonly NetworkEdge[];
}

export interface NetworkNode {
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly sends?: string;
  readonly receives?: string;
  /** The file's free-form `config`, which a function sees as `context.config`. */
  readonly userConfig: Readonly<Record<string, Json>>;
  /** The type's own fields, as parsed by its schema. */
  readonly config: unknown;
  readonly breaker: BreakerPolicy;
}

export interface BreakerPolicy {
  readonly failures: number;
  readonly openForMs: number;
  readonly successes: number;
}

export interface NetworkEdge {
  /** Node names. */
  readonly from: string;
  readonly to: string;
  readonly retry: RetryPolicy;
  readonly onExhausted: 'dead-letter' | 'halt';
  readonly maxDepth: number;
  readonly lanes: number;
}

export interface RetryPolicy {
  /** Counting the first; 0 is for ever. */
  readonly attempts: number;
  readonly delayMs: number;
  readonly maxDelayMs: number;
  /** The share of each delay, from 0 to 1, that may be taken off at random. */
  readonly jitter: number;
  /** Infinity when unlimited. */
  readonly maxOutageMs: number;
}
