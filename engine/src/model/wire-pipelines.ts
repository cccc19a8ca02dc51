/** The shapes of a pipeline's runs that cross HTTP. Times are ISO 8601. */
import type { BreakerState, EdgeFile, Failure, Json, LogEntry, NodeFile } from './wire.ts';
import type { RuleResult, RunAction, RunKey, RunState } from './wire-hub.ts';
import type { JsonSchema } from './wire-library.ts';

/** A step as written in a file: a node, and its place among the other steps. */
export interface StepFile extends NodeFile {
  dependsOn?: string[];
  disabled?: boolean;
  retry?: EdgeFile['retry'];
  timeLimit?: string;
  inputSchema?: JsonSchema;
  outputSchema?: JsonSchema;
  checks?: { before?: Json[]; after?: Json[]; threshold?: number };
  dataset?: string;
}

/** `retrying` follows a fault and `waiting` an outage. A disabled step is `skipped`. */
export type StepState = 'pending' | 'running' | 'retrying' | 'waiting' | 'completed' | 'failed' | 'skipped';

/** What the rules before or after a step found. */
export interface StepCheck {
  when: 'before' | 'after';
  ok: boolean;
  total: number;
  passed: number;
  failed: number;
  score: number;
  rules: Omit<RuleResult, 'score'>[];
}

export interface RunStep {
  name: string;
  type: string;
  dependsOn: string[];
  state: StepState;
  /** How often it was started, across retries, crashes and resumes. */
  attempts: number;
  /** Its first start, and when it completed or failed. */
  startedAt?: string;
  endedAt?: string;
  /** The time that it has worked, without its waits between attempts. */
  durationMs: number;
  /** Messages, as of its last checkpoint. */
  received: number;
  sent: number;
  retryAt?: string;
  /** Why its last attempt failed. */
  error?: Failure;
  checks: StepCheck[];
  /** The last lines, oldest first. A list of runs leaves them out. */
  logs?: LogEntry[];
}

/** `resume-unchanged` keeps the checkpoints of the steps that are unchanged along with all their upstream. */
export type PipelineAction = RunAction | 'pause' | 'resume-unchanged';

/** A run of a pipeline node. Its `id` is the one that it has in the hub. */
export interface PipelineRun {
  id: string;
  key: RunKey;
  network: string;
  state: RunState;
  /** The version of the network whose steps it runs. */
  version: number;
  /** Of the message that started it. */
  trackingId: string;
  createdAt: string;
  startedAt?: string;
  endedAt?: string;
  /** Each after those that it depends on. */
  steps: RunStep[];
  /** While it is FAILED: why, and in which step if in one. */
  error?: Failure;
  failedStep?: string;
  /** While it is FAILED or PAUSED: the steps that have been changed, added or removed since it started. */
  changedSteps: string[];
  /** What may be done with it now. */
  options: PipelineAction[];
}

/** Both ends are included, and are written alike: 2026-03, 2026-03-31, 2026-03-31T23 or a whole number. */
export interface BackfillRequest {
  from: string;
  to: string;
}

export interface Backfill {
  runs: { id: string; partition: string }[];
}

export type HookMoment = 'before-run' | 'after-run' | 'before-step' | 'after-step' | 'failure' | 'retry' | 'breaker';

/** The body of the message that a hook is given. */
export interface HookEvent {
  on: HookMoment;
  at: string;
  run: { id: string; key: RunKey; state: RunState };
  step?: Omit<RunStep, 'logs'>;
  error?: Failure;
  breaker?: BreakerState;
}
