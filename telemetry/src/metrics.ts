import type { Metric, MetricInput, MetricQuery, Page } from '@millrace/engine';
import { filteredPage, indexesOf } from './journal/filters.ts';
import type { Entry, Journal } from './journal/journal.ts';
import { KEEP_MS } from './limits.ts';

const FILTERING = {
  combined: ['environment', 'pipeline', 'name'],
  single: ['runId'],
  compared: ['dataset', 'mode', 'stage'],
} as const;

export function metricEntry(id: string, input: MetricInput): Entry<Metric> {
  const { mode = 'BATCH', timestamp = Date.now(), tags = {} } = input;
  const value = { ...input, mode, timestamp, tags };
  return { kind: 'metric', id, value, keepMs: KEEP_MS.metric, at: timestamp, indexes: indexesOf(FILTERING, value) };
}

export const queryMetrics = (journal: Journal, query: MetricQuery): Promise<Page<Metric>> =>
  filteredPage(journal, 'metric', FILTERING, query, (metric: Metric) => metric);
