import type { TenantHub } from '../tenant-hub.ts';
import type { OpenLineageEvent } from './event.ts';
import { keepLineage } from './lineage.ts';
import { measuresOf } from './measures.ts';
import { observed } from './state.ts';

/** Taking an event again changes nothing. The state comes last, so whoever hears of it finds the rest. */
export async function takeEvent(hub: TenantHub, event: OpenLineageEvent): Promise<void> {
  const { run, job } = event;
  const timestamp = Date.parse(event.eventTime);
  await keepLineage(hub.journal, event, timestamp);
  if (!run || !job) return;
  const origin = { environment: job.namespace, pipeline: job.name, runId: run.runId };
  await hub.keep(measuresOf(event, { ...origin, timestamp }));
  // A run's key must be the same in all of its events, and its datasets are not.
  await hub.runs.change({ ...origin, dataset: job.name }, (stored) => observed(stored, event, timestamp));
}
