import type { Budget, BudgetStatus, NetworkSample, TenantEvent } from '@millrace/engine';
import { judge, WITHIN_BUDGET } from './budgets.ts';

/** What is carried from one of a network's samples to the next. */
export interface Watch {
  /** The end of the last period. */
  readonly at: number;
  /** When the outage, replay or restart began that it has yet to catch up from. */
  readonly recoveringSince?: number;
  readonly status?: BudgetStatus;
}

/** It has caught up once nothing is down, and all that waits arrived after the trouble and within this period. */
function recoveringSince(before: Watch | undefined, sample: NetworkSample): number | undefined {
  const since = before?.recoveringSince ?? sample.disturbedAt;
  if (since === undefined || sample.backlog === 0) return undefined;
  return sample.inOutage || sample.to - sample.lagMs <= Math.max(since, sample.from) ? since : undefined;
}

function judged(
  sample: NetworkSample,
  profile: string,
  budget: Budget | undefined,
  replayRecoveryMs: number,
): Omit<BudgetStatus, 'since'> {
  const { network, environment, from, to, lagMs, processed, retries } = sample;
  const observation = {
    profile,
    lagMs,
    throughputRecordsPerSec: (processed * 1000) / (to - from),
    retryCount: retries,
    processedRecords: processed,
    replayRecoveryMs,
  };
  // A network that kept up with all it was given could have done no more.
  const hadWorkThroughout = lagMs >= to - from;
  const result = budget
    ? judge(hadWorkThroughout ? budget : { ...budget, minThroughputRecordsPerSec: 0 }, [observation])
    : { profile, passed: false, reason: 'no budget' };
  return { network, environment, ...result, observation };
}

/** The watch after `sample`, and an event if the network has gone over its budget or come back within it. */
export function watched(
  before: Watch | undefined,
  sample: NetworkSample,
  budget: Budget | undefined,
): { watch: Watch; recoveryMs: number; events: TenantEvent[] } {
  const since = recoveringSince(before, sample);
  const recoveryMs = since === undefined ? 0 : sample.to - since;
  const was = before?.status;
  const now = sample.slo === undefined ? undefined : judged(sample, sample.slo, budget, recoveryMs);
  const status = now && { ...now, since: was?.passed === now.passed ? was.since : sample.to };
  const passed = status?.passed ?? true;
  const data = status ?? { ...was, passed, reason: WITHIN_BUDGET, since: sample.to, observation: null };
  const events = passed === (was?.passed ?? true) ? [] : [{ type: passed ? 'slo.recovered' : 'slo.breach', data }];
  return { watch: { at: sample.to, recoveringSince: since, status }, recoveryMs, events };
}
