import type { Contract, QualityResult } from '@millrace/engine/wire';
import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { SectionHeader } from '../settings/section-header.tsx';
import { client } from '../state/session.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';
import { Chart } from './chart/chart.tsx';
import type { Series } from './chart/series.tsx';
import { FilterBar, TextFilters } from './filters.tsx';
import { groupBy } from './group-by.ts';
import { usePlace } from './location.ts';
import { Panel } from './parts.tsx';
import { QualityTable } from './quality-table.tsx';
import { CutNotice, type History, loadHistory, periodOf, TimeRange } from './time-range.tsx';

const MOST_CHARTS = 6;
const MOST_ROWS = 100;
const FILTERS = [
  ['dataset', 'Dataset'],
  ['pipeline', 'Pipeline'],
  ['environment', 'Environment'],
  ['runId', 'Run'],
] as const;

/** The strictest that a contract now sets for the dataset. */
function thresholdOf(dataset: string, contracts: readonly Contract[]): { name: string; value: number } | undefined {
  const scores = contracts.flatMap(({ name, quality }) =>
    (quality?.datasets ?? [name]).includes(dataset) ? (quality?.minScore ?? []) : [],
  );
  return scores.length > 0 ? { name: 'Threshold', value: Math.max(...scores) } : undefined;
}

const lines = (scores: { name: string; timestamp: number; score: number }[]): Series[] =>
  groupBy(scores, ({ name }) => name).map(([name, group]) => ({
    name,
    points: group.map(({ timestamp, score }) => ({ time: timestamp, value: score })),
  }));

function Results({
  tenant,
  history,
  contracts,
}: {
  tenant: string;
  history: History<QualityResult>;
  contracts: Contract[];
}): ReactNode {
  const { items, period } = history;
  const datasets = groupBy(items, ({ dataset }) => dataset);
  const rules = items.flatMap(({ rules, timestamp }) => rules.map((rule) => ({ ...rule, timestamp })));
  if (items.length === 0) {
    return (
      <Empty icon={ShieldCheck} title="No results in this range">
        Widen the time range or clear the filters. Results come from check nodes, and from pipelines that report them.
      </Empty>
    );
  }
  const sourceOf = ({ pipeline, environment }: QualityResult): string =>
    [pipeline, environment].filter(Boolean).join(' · ') || 'Score';
  return (
    <>
      <CutNotice history={history} />
      <div className="charts">
        {datasets.slice(0, MOST_CHARTS).map(([dataset, results]) => (
          <Chart
            key={dataset}
            title={dataset}
            unit="SCORE"
            period={period}
            limit={thresholdOf(dataset, contracts)}
            series={lines(results.map((result) => ({ ...result, name: sourceOf(result) })))}
          />
        ))}
        {datasets.length === 1 && rules.length > 0 && (
          <Chart title="By rule" unit="SCORE" period={period} series={lines(rules)} />
        )}
      </div>
      {datasets.length > MOST_CHARTS && (
        <p className="muted">{datasets.length - MOST_CHARTS} more are not drawn. Filter by dataset to see them.</p>
      )}
      <Panel title={items.length > MOST_ROWS ? `The latest ${MOST_ROWS} results` : 'Results'}>
        <QualityTable tenant={tenant} results={items.slice(-MOST_ROWS).reverse()} />
      </Panel>
    </>
  );
}

export default function Quality({ tenant }: { tenant: string }): ReactNode {
  const { filters } = usePlace();
  const { dataset, pipeline, environment, runId } = filters;
  const { hub } = client.tenant(tenant);
  const contracts = useLoad(() => hub.listContracts({ limit: 1000 }), [tenant]);
  const load = useLoad(
    () =>
      loadHistory(
        (page) => hub.queryQualityResults({ ...page, dataset, pipeline, environment, runId }),
        periodOf(filters, 'all'),
      ),
    [tenant, filters],
  );
  return (
    <>
      <SectionHeader title="Quality">The share of each dataset's records that passed its checks.</SectionHeader>
      <FilterBar>
        <TextFilters fields={FILTERS} items={load.data?.items} />
        <TimeRange fallback="all" reload={load.reload} />
      </FilterBar>
      <Loaded load={contracts}>
        {({ items }) => (
          <Loaded load={load}>{(history) => <Results tenant={tenant} history={history} contracts={items} />}</Loaded>
        )}
      </Loaded>
    </>
  );
}
