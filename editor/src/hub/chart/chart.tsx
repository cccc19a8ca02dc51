import { ChartLine, Table2 } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import { IconButton } from '../../ui/button.tsx';
import { Table } from '../../ui/table.tsx';
import { formatMoment, formatValue, type Unit } from '../format.ts';
import { Panel } from '../parts.tsx';
import type { Period } from '../time-range.tsx';
import { Plot } from './plot.tsx';
import { MOST_SERIES, type Series, Swatch } from './series.tsx';
import './chart.css';

interface Props {
  title: string;
  /** With at least one point among them. */
  series: readonly Series[];
  unit: Unit;
  period: Period;
  /** A level to draw across it. */
  limit?: { name: string; value: number };
}

function PointTable({ title, series, unit }: Props): ReactNode {
  const rows = series
    .flatMap(({ name, points }) => points.map((point, index) => ({ name, key: `${index} ${name}`, ...point })))
    .sort((one, other) => other.time - one.time);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <div className="chart-table" tabIndex={0}>
      <Table
        label={title}
        rows={rows}
        rowKey={({ key }) => key}
        columns={[
          { title: 'Time', cell: ({ time }) => formatMoment(time) },
          { title: 'Series', cell: ({ name }) => name },
          { title: 'Value', align: 'right', cell: ({ value }) => formatValue(value, unit) },
        ]}
      />
    </div>
  );
}

/** The legend reads out the moment under the pointer or the arrow keys, and otherwise each line's latest value. */
function Lines({ title, series, unit, period, limit }: Props): ReactNode {
  const drawn = useMemo(() => series.slice(0, MOST_SERIES), [series]);
  const times = useMemo(
    () => [...new Set(drawn.flatMap(({ points }) => points.map(({ time }) => time)))].sort((one, other) => one - other),
    [drawn],
  );
  const [chosen, setChosen] = useState<number>();
  const last = times.length - 1;
  const at = Math.min(chosen ?? last, last);
  const time = times[at] ?? 0;
  const points = drawn.map((each) => each.points.findLast((point) => chosen === undefined || point.time === time));
  const values = points.map((point) => point && formatValue(point.value, unit));
  const spoken = drawn.flatMap(({ name }, index) => (values[index] ? `${name} ${values[index]}` : []));
  const moment = chosen === undefined ? 'Latest' : formatMoment(time);

  const onKeyDown = (event: KeyboardEvent): void => {
    const step = {
      ArrowLeft: -1,
      ArrowDown: -1,
      ArrowRight: 1,
      ArrowUp: 1,
      PageDown: -10,
      PageUp: 10,
      Home: -last,
      End: last,
    }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    setChosen(Math.max(0, Math.min(last, at + step)));
  };
  const onPoint = (pointed: number): void => {
    const distances = times.map((each) => Math.abs(each - pointed));
    setChosen(distances.indexOf(Math.min(...distances)));
  };

  return (
    <>
      <div
        className="chart-plot"
        role="slider"
        tabIndex={0}
        aria-label={`${title} over time`}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={at}
        aria-valuetext={`${moment}: ${spoken.join(', ')}`}
        onKeyDown={onKeyDown}
        onFocus={() => setChosen(at)}
        onBlur={() => setChosen(undefined)}
        onPointerLeave={() => setChosen(undefined)}
      >
        <Plot
          series={drawn}
          unit={unit}
          period={period}
          limit={limit?.value}
          cursor={chosen === undefined ? undefined : { time, points }}
          onPoint={onPoint}
        />
      </div>
      <ul className="chart-legend">
        <li className="muted">
          <span className="grow">{moment}</span>
          {limit && (
            <>
              <svg width="20" height="10" aria-hidden="true">
                <path className="chart-limit" d="M0 5h20" />
              </svg>
              {limit.name} {formatValue(limit.value, unit)}
            </>
          )}
        </li>
        {drawn.map(({ name }, index) => (
          <li key={name}>
            <Swatch index={index} />
            <span className="grow truncate" title={name}>
              {name}
            </span>
            <strong>{values[index] ?? '–'}</strong>
          </li>
        ))}
        {series.length > drawn.length && <li className="muted">The table has {series.length - drawn.length} more.</li>}
      </ul>
    </>
  );
}

export function Chart(props: Props): ReactNode {
  const [asTable, setAsTable] = useState(false);
  const toggle = (
    <IconButton
      icon={asTable ? ChartLine : Table2}
      label={asTable ? 'Show as a chart' : 'Show as a table'}
      onClick={() => setAsTable(!asTable)}
    />
  );
  return (
    <Panel title={props.title} aside={toggle}>
      {asTable ? <PointTable {...props} /> : <Lines {...props} />}
    </Panel>
  );
}
