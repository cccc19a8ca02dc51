import type { RunState } from '@millrace/engine';
import { pathTo } from '../runs/machine.ts';
import { moved, type StoredRun, withFailure } from '../runs/run.ts';
import { clipped, type OpenLineageEvent } from './event.ts';

const STATES: Readonly<Record<string, RunState>> = {
  START: 'RUNNING',
  RUNNING: 'RUNNING',
  COMPLETE: 'COMPLETED',
  FAIL: 'FAILED',
  ABORT: 'CANCELLED',
};

/** A start that arrives late gives its time to the start that a later event implied. */
function backdated(run: StoredRun, timestamp: number, reason: string): StoredRun {
  const [first, ...rest] = run.history;
  if (first?.from !== 'PENDING' || first.to !== 'RUNNING' || first.timestamp < timestamp) return run;
  return { ...run, history: [{ ...first, timestamp, reason }, ...rest] };
}

/**
 * Events come in any order, and an emitter cannot act on a refusal. So the newest decides, by way of any states that
 * it implies, and one that is older or that the machine forbids moves nothing.
 */
export function observed(stored: StoredRun, event: OpenLineageEvent, timestamp: number): StoredRun {
  const state = STATES[event.eventType ?? 'OTHER'];
  const reason = `OpenLineage ${event.eventType}`;
  const message = clipped(event.run?.facets?.errorMessage?.message);
  const known = stored.failures.some((failure) => failure.timestamp === timestamp && failure.reason === message);
  let run = message && !known ? withFailure(stored, { reason: message, timestamp }) : stored;
  if (!state) return run;
  if (state === 'RUNNING') run = backdated(run, timestamp, reason);
  const newest = run.observedAt ?? -1;
  if (timestamp < newest || (timestamp === newest && run.state === 'FAILED')) return run;
  if (run.state === 'PENDING') run = moved(run, 'RUNNING', reason, timestamp);
  for (const next of pathTo(run.state, state) ?? []) run = moved(run, next, reason, timestamp);
  return { ...run, observedAt: timestamp };
}
