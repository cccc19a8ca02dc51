/** The shapes of budgets, networks' own metrics and subscriptions that cross HTTP. */
import type { Failure } from './wire.ts';
import type { TimeQuery } from './wire-hub.ts';

export interface BudgetLimits {
  maxLagMs: number;
  minThroughputRecordsPerSec: number;
  maxRetryRatePercent: number;
  maxReplayRecoveryMs: number;
}

export interface Budget extends BudgetLimits {
  profile: string;
}

export interface BudgetList {
  items: (Budget & { builtIn: boolean })[];
  next: null;
  /** Of the built-in budgets. */
  defaultsVersion: number;
}

export interface Observation {
  profile: string;
  lagMs: number;
  throughputRecordsPerSec: number;
  retryCount: number;
  processedRecords: number;
  replayRecoveryMs: number;
}

export interface BudgetResult {
  profile: string;
  passed: boolean;
  reason: string;
}

export interface Evaluation {
  results: BudgetResult[];
  failures: number;
}

/** How a network that names a budget stood at its last sample. */
export interface BudgetStatus extends BudgetResult {
  network: string;
  environment?: string;
  /** Null before its first sample, as is `observation`. When `passed` last changed, in epoch ms. */
  since: number | null;
  observation: Observation | null;
}

export type Resolution = 'sample' | '5m' | '1h';

export type NetworkMetricsQuery = TimeQuery & { resolution?: Resolution };

/** What a network did from `timestamp`, for `durationMs`. */
export interface NetworkMetrics {
  timestamp: number;
  durationMs: number;
  /** The messages that crossed its busiest edge. */
  processed: number;
  /** The same, for each second. */
  rate: number;
  /** The attempts that failed. */
  retries: number;
  /** The greatest age, and the greatest number, of waiting messages that a sample saw. */
  lagMs: number;
  backlog: number;
  /** The mean time to cross its slowest edge. Null if nothing did. */
  latencyMs: number | null;
  /** For how long it had been catching up. */
  recoveryMs: number;
}

export type SubscriptionEvent = 'state.transition' | 'quality.breach' | 'slo.breach' | 'slo.recovered' | 'edge.halted';

export interface SubscriptionInput {
  url: string;
  events: SubscriptionEvent[];
  /** Leaves out the events that name another environment. */
  environment?: string;
  secret: string;
}

export interface Subscription extends Omit<SubscriptionInput, 'secret'> {
  id: string;
  createdAt: string;
  state: 'flowing' | 'retrying' | 'waiting';
  /** Why it is not flowing. */
  error?: Failure;
  /** Counts of events. The `failed` ran out of attempts, and the `dropped` found its queue full. */
  pending: number;
  failed: number;
  dropped: number;
}

export interface DeliveryAttempt {
  at: string;
  delivered: boolean;
  /** The receiver, the `webhook-id`, the time taken, and the status or the error. */
  detail: string;
}
