import type {
  HubRecord,
  Lineage,
  LineageEdge,
  LineageQuery,
  Metric,
  MetricQuery,
  Page,
  PageRequest,
  QualityQuery,
  QualityResult,
  Store,
} from '@millrace/engine';
import { type Entry, Journal } from './journal/journal.ts';
import { keepEdge } from './lineage/edges.ts';
import { walkLineage } from './lineage/walk.ts';
import { metricEntry, queryMetrics } from './metrics.ts';
import { NetworkWatcher } from './networks/watcher.ts';
import { type OpenLineageEvent, openLineageEvent } from './openlineage/event.ts';
import { takeEvent } from './openlineage/take.ts';
import { qualityEntry, queryQuality } from './quality.ts';
import { checked, hubRecord } from './records/check.ts';
import { Runs } from './runs/runs.ts';

/** Redis serves no one else while a script runs. */
const AT_ONCE = 200;

/** One tenant's hub, for the length of one request. */
export class TenantHub {
  readonly store: Store;
  readonly journal: Journal;
  readonly runs: Runs;
  readonly networks: NetworkWatcher;

  constructor(store: Store) {
    this.store = store;
    this.journal = new Journal(store);
    this.networks = new NetworkWatcher(store);
    this.runs = new Runs(this.journal);
  }

  /** Checks every record before it stores any. Every way in ends here. */
  report(records: readonly HubRecord[]): Promise<void> {
    const title = (index: number): string => (records.length === 1 ? 'The record' : `Record ${index + 1}`);
    return this.keep(records.map((record, index) => checked(hubRecord, record, title(index))));
  }

  /** Stores checked records in order. A forbidden transition stops it, and those before that stay. */
  async keep(records: readonly HubRecord[]): Promise<void> {
    const { journal, runs, store } = this;
    const entries: Entry[] = [];
    const flush = async (): Promise<void> => {
      while (entries.length > 0) await journal.write(entries.splice(0, AT_ONCE));
    };
    for (const { type, id, data } of records) {
      if (type === 'metric') entries.push(metricEntry(journal.idOf(id), data));
      else if (type === 'quality')
        entries.push(qualityEntry(journal.idOf(id), data, store.tenant.library.types.values()));
      else await flush();
      if (type === 'transition') await runs.transition(data, id);
      if (type === 'checkpoint') await runs.checkpoint(data, id);
      if (type === 'failure') await runs.failure(data, id);
      if (type === 'lineage') await keepEdge(journal, data);
      if (type === 'openlineage') await takeEvent(this, data as OpenLineageEvent);
    }
    await flush();
  }

  openLineage(event: unknown): Promise<void> {
    return takeEvent(this, checked(openLineageEvent, event, 'The OpenLineage event'));
  }

  metrics(query: MetricQuery): Promise<Page<Metric>> {
    return queryMetrics(this.journal, query);
  }

  quality(query: QualityQuery): Promise<Page<QualityResult>> {
    return queryQuality(this.journal, query);
  }

  lineage(query: LineageQuery): Promise<Lineage> {
    return walkLineage(this.journal, query);
  }

  /** In the order in which they were first reported. */
  lineageEdges(page: PageRequest): Promise<Page<LineageEdge>> {
    return this.journal.page('lineage', {}, page);
  }
}
