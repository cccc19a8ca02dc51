import type { MessagePort } from 'node:worker_threads';
import type { FunctionSource } from '../model/node-type.ts';
import type { LogLevel } from '../model/wire.ts';

/** How long a module's top level may run. */
export const LOAD_MS = 3000;

/** Cells of a thread's `activity`, which the main thread can read while that thread spins. It sets `giveWay`. */
export const ACTIVITY = { slice: 0, run: 1, message: 2, giveWay: 3 } as const;

/** Values of a run's `claim`. Whichever thread changes it first decides where the run happens. */
export const CLAIM = { queued: 0, started: 1, withdrawn: 2 } as const;

export interface ThreadData {
  activity: Int32Array;
  /** Carries the answers that a thread blocks for; `doorbell` is rung after each. */
  blockingPort: MessagePort;
  doorbell: Int32Array;
}

export type Mode = 'outputs' | 'bitmaps';

export interface RunOrder {
  kind: 'run';
  run: number;
  functionId: number;
  mode: Mode;
  claim: Int32Array;
  ids: string[];
  trackingIds: string[];
  /** Each message's other fields, as JSON. Neighbours mostly share them, and the guest then parses them once. */
  traits: string[];
  /** Null where the body has spilled. */
  bodies: (string | null)[];
}

/** A `MillraceError` on its way between threads. */
export interface Fault {
  code: string;
  detail: string;
  fix: string;
  line?: number;
  outage?: boolean;
  /** The request whose failure caused it. */
  request?: number;
}

export interface Answer {
  kind: 'answer';
  run: number;
  request: number;
  value?: unknown;
  payload?: string | Uint8Array;
  fault?: Fault;
}

export type ToThread =
  | { kind: 'load'; functionId: number; source: FunctionSource }
  | { kind: 'unload'; functionId: number }
  | RunOrder
  | Answer;

/** A function's use of one of its message's tools. `operation` and `input` are the tenant's, and not to be trusted. */
export interface ToolRequest {
  kind: 'request';
  run: number;
  request: number;
  index: number;
  operation: string;
  input: unknown;
  bytes?: Uint8Array;
}

/**
 * What one message gave. Each string starts with a tag: `t` text, `j` JSON, `m` the message itself, `w` the number of
 * a written body, `b` a bitmap. An array is a split, and null is nothing.
 */
export type Returned = string | string[] | null;

export interface RunReport {
  kind: 'report';
  run: number;
  results: Returned[];
  fault?: Fault;
  logs: [index: number, level: LogLevel, text: string][];
}

export type FromThread = ToolRequest | RunReport;
