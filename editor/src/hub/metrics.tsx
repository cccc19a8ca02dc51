import type { Metric } from '@millrace/engine/wire';
import { ChartLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { SectionHeader } from '../settings/section-header.tsx';
import { client } from '../state/session.ts';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';
import { Chart } from './chart/chart.tsx';
import type { Series } from './chart/series.tsx';
import { ChoiceFilter, FilterBar, TextFilters } from './filters.tsx';
import { groupBy } from './group-by.ts';
import { usePlace } from './location.ts';
import { CutNotice, type History, loadHistory, periodOf, TimeRange } from './time-range.tsx';

const MOST_CHARTS = 24;
const FILTERS = [
  ['name', 'Metric'],
  ['pipeline', 'Pipeline'],
  ['environment', 'Environment'],
  ['runId', 'Run'],
] as const;
const MODES = [
  ['', 'Any'],
  ['BATCH', 'Batch'],
  ['STREAMING', 'Streaming'],
] as const;

/** Networks' own metrics come last, since Traffic shows them in more detail. */
const isOwn = ({ name }: Metric): boolean => name.startsWith('network.');

const seriesOf = (metrics: readonly Metric[]): Series[] =>
  groupBy(metrics, ({ pipeline, stage, dataset, environment }) =>
    [pipeline, stage, dataset, environment].filter(Boolean).join(' · '),
  ).map(([name, group]) => ({ name, points: group.map(({ timestamp, value }) => ({ time: timestamp, value })) }));

function Charts({ history }: { history: History<Metric> }): ReactNode {
  const groups = groupBy(history.items, ({ name, unit }) => `${name} ${unit}`).sort(
    ([, [one]], [, [other]]) => Number(isOwn(one)) - Number(isOwn(other)),
  );
  if (groups.length === 0) {
    return (
      <Empty icon={ChartLine} title="No metrics in this range">
        Widen the time range or clear the filters. Pipelines report metrics through the API, OpenLineage or a hub node.
      </Empty>
    );
  }
  return (
    <>
      <CutNotice history={history} />
      <div className="charts">
        {groups.slice(0, MOST_CHARTS).map(([key, group]) => (
          <Chart
            key={key}
            title={group[0].name}
            unit={group[0].unit}
            series={seriesOf(group)}
            period={history.period}
          />
        ))}
      </div>
      {groups.length > MOST_CHARTS && (
        <Notice>{groups.length - MOST_CHARTS} more are not drawn. Filter by metric to see them.</Notice>
      )}
    </>
  );
}

export default function Metrics({ tenant }: { tenant: string }): ReactNode {
  const { filters } = usePlace();
  const { name, pipeline, environment, runId } = filters;
  const mode = filters.mode as Metric['mode'] | undefined;
  const { hub } = client.tenant(tenant);
  const load = useLoad(
    () =>
      loadHistory(
        (page) => hub.queryMetrics({ ...page, mode, name, pipeline, environment, runId }),
        periodOf(filters, '7d'),
      ),
    [tenant, filters],
  );
  return (
    <>
      <SectionHeader title="Metrics">What pipelines have reported, with one chart for each name.</SectionHeader>
      <FilterBar>
        <TextFilters fields={FILTERS} items={load.data?.items} />
        <ChoiceFilter name="mode" label="Mode" choices={MODES} />
        <TimeRange fallback="7d" reload={load.reload} />
      </FilterBar>
      <Loaded load={load}>{(history) => <Charts history={history} />}</Loaded>
    </>
  );
}
