import type { NetworkMetrics, Resolution } from '@millrace/engine/wire';
import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import { SectionHeader } from '../settings/section-header.tsx';
import { client } from '../state/session.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';
import { Chart } from './chart/chart.tsx';
import type { Point } from './chart/series.tsx';
import { ChoiceFilter, FilterBar } from './filters.tsx';
import { usePlace } from './location.ts';
import { CutNotice, loadHistory, type Period, periodOf, TimeRange } from './time-range.tsx';

const HOUR_MS = 3_600_000;
const SPAN_MS = { sample: 0, '5m': HOUR_MS / 12, '1h': HOUR_MS };
const MEASURES = [
  { title: 'Rate', field: 'rate', unit: 'RECORDS_PER_SECOND' },
  { title: 'Lag', field: 'lagMs', unit: 'MILLISECONDS' },
  { title: 'Latency', field: 'latencyMs', unit: 'MILLISECONDS' },
  { title: 'Retries', field: 'retries', unit: 'COUNT' },
] as const;

/** The finest that is still kept for the start of the period. */
function resolutionFor({ from = 0 }: Period): Resolution {
  const hours = Math.floor((Date.now() - from) / HOUR_MS);
  return hours < 6 ? 'sample' : hours < 7 * 24 ? '5m' : '1h';
}

/** An idle network has no points, so the line breaks there. */
const pointsOf = (items: NetworkMetrics[], field: keyof NetworkMetrics, resolution: Resolution): Point[] =>
  items
    .filter((item) => item[field] !== null)
    .map((item, index, kept) => {
      const { timestamp, durationMs } = kept[index - 1] ?? item;
      const afterGap = item.timestamp - timestamp > 1.5 * Math.max(durationMs, SPAN_MS[resolution]);
      return { time: item.timestamp, value: item[field] ?? 0, afterGap };
    });

export default function Traffic({ tenant }: { tenant: string }): ReactNode {
  const { filters } = usePlace();
  const api = client.tenant(tenant);
  const networks = useLoad(async () => (await api.networks({ limit: 1000 })).items.map(({ name }) => name), [tenant]);
  const load = useLoad(async () => {
    const name = filters.network ?? networks.data?.[0];
    const period = periodOf(filters, '15m');
    const resolution = resolutionFor(period);
    if (!name) return null;
    const history = await loadHistory((page) => api.network(name).metrics({ ...page, resolution }), period);
    return { name, resolution, ...history };
  }, [tenant, filters, networks.data]);

  const charts = (history: NonNullable<typeof load.data>): ReactNode => (
    <>
      <CutNotice history={history} />
      <div className="charts">
        {MEASURES.map(({ title, field, unit }) => {
          const points = pointsOf(history.items, field, history.resolution);
          const series = [{ name: history.name, points }];
          return (
            points.length > 0 && <Chart key={field} title={title} unit={unit} series={series} period={history.period} />
          );
        })}
      </div>
    </>
  );
  return (
    <>
      <SectionHeader title="Traffic">
        Each network's own rate, lag, latency and retries. A gap is idle time.
      </SectionHeader>
      <Loaded load={networks}>
        {(names) => (
          <>
            <FilterBar>
              <ChoiceFilter
                name="network"
                label="Network"
                fallback={names[0]}
                choices={names.map((name) => [name, name])}
              />
              <TimeRange fallback="15m" reload={load.reload} />
            </FilterBar>
            <Loaded load={load}>
              {(history) =>
                history?.items.length ? (
                  charts(history)
                ) : (
                  <Empty icon={Activity} title="No traffic in this range">
                    A network is measured while messages flow through it or wait in it.
                  </Empty>
                )
              }
            </Loaded>
          </>
        )}
      </Loaded>
    </>
  );
}
