import type { BudgetLimits, Observation } from '@millrace/engine/wire';
import type { Unit } from '../format.ts';

interface Measure {
  title: string;
  limit: keyof BudgetLimits;
  /** The label of its limit in a form. */
  label: string;
  unit: Unit;
  isFloor?: true;
  of(seen: Observation): number;
}

export const MEASURES: readonly Measure[] = [
  { title: 'Lag', limit: 'maxLagMs', label: 'Most lag, in ms', unit: 'MILLISECONDS', of: (seen) => seen.lagMs },
  {
    title: 'Throughput',
    limit: 'minThroughputRecordsPerSec',
    label: 'Least throughput, in records a second',
    unit: 'RECORDS_PER_SECOND',
    isFloor: true,
    of: (seen) => seen.throughputRecordsPerSec,
  },
  {
    title: 'Retry rate',
    limit: 'maxRetryRatePercent',
    label: 'Most retries, in percent',
    unit: 'PERCENT',
    of: ({ retryCount, processedRecords }) => processedRecords && (retryCount * 100) / processedRecords,
  },
  {
    title: 'Replay recovery',
    limit: 'maxReplayRecoveryMs',
    label: 'Longest replay recovery, in ms',
    unit: 'MILLISECONDS',
    of: (seen) => seen.replayRecoveryMs,
  },
];
