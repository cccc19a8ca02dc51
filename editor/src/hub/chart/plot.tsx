import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { formatValue, roundUnit, type Unit } from '../format.ts';
import type { Period } from '../time-range.tsx';
import { timeTicks, valueTicks } from './scales.ts';
import { markAt, type Point, type Series } from './series.tsx';

const BOX = { height: 176, top: 10, bottom: 152, left: 58, right: 14 };
const MOST_MARKS = 40;
const LEAST_SPAN_MS = 60_000;

interface Props {
  series: readonly Series[];
  unit: Unit;
  period: Period;
  limit?: number;
  /** The moment that is being read out, and the point of each series there. */
  cursor?: { time: number; points: readonly (Point | undefined)[] };
  onPoint(time: number): void;
}

/** Scores crowd near 100%, so their axis alone need not start at zero. */
function ticksFor(values: number[], unit: Unit): number[] {
  if (unit === 'SCORE') return valueTicks(Math.min(0.99, ...values), 1);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  return valueTicks(low, high, roundUnit(Math.max(high, -low), unit), values.every(Number.isInteger) ? 1 : 0);
}

export function Plot({ series, unit, period, limit, cursor, onPoint }: Props): ReactNode {
  const ref = useRef<SVGSVGElement>(null);
  const [width, setWidth] = useState(400);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setWidth(entry.contentRect.width));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);

  const { x, y, timeAt, drawing } = useMemo(() => {
    const all = series.flatMap(({ points }) => points);
    const times = all.map(({ time }) => time);
    const margin = Math.max(...times) - Math.min(...times) < LEAST_SPAN_MS ? LEAST_SPAN_MS / 2 : 0;
    const { from = Math.min(...times) - margin, to = Math.max(...times) + margin } = period;
    const ticks = ticksFor([...all.map(({ value }) => value), ...(limit === undefined ? [] : [limit])], unit);
    const [low, high, across] = [Math.min(...ticks), Math.max(...ticks), width - BOX.left - BOX.right];
    const x = (time: number): number => BOX.left + ((time - from) / (to - from)) * across;
    const y = (value: number): number => BOX.bottom - ((value - low) / (high - low)) * (BOX.bottom - BOX.top);
    const drawing = (
      <>
        {ticks.map((value) => (
          <g key={value}>
            <path className="chart-grid" d={`M${BOX.left} ${y(value)}h${across}`} />
            <text x={BOX.left - 8} y={y(value) + 4} textAnchor="end">
              {formatValue(value, unit, true)}
            </text>
          </g>
        ))}
        {timeTicks(from, to, Math.max(2, across / 70)).map(({ time, label }) => (
          <g key={time}>
            <path className="chart-grid" d={`M${x(time)} ${BOX.bottom}v5`} />
            <text x={x(time)} y={BOX.height - 6} textAnchor="middle">
              {label}
            </text>
          </g>
        ))}
        {limit !== undefined && <path className="chart-limit" d={`M${BOX.left} ${y(limit)}h${across}`} />}
        {series.map(({ name, points }, index) => {
          const starts = (at: number): boolean => at === 0 || (points[at]?.afterGap ?? at === points.length);
          const every = Math.ceil(points.length / (points.length > MOST_MARKS ? 4 : MOST_MARKS));
          const marked = points.filter(
            (_, at) => (points.length - 1 - at) % every === 0 || (starts(at) && starts(at + 1)),
          );
          const line = points.map(({ time, value }, at) => `${starts(at) ? 'M' : 'L'}${x(time)} ${y(value)}`);
          return (
            <g key={name} className="chart-series" data-series={index}>
              <path className="chart-line" d={line.join('')} />
              <path d={marked.map(({ time, value }) => markAt(index, x(time), y(value))).join('')} />
            </g>
          );
        })}
      </>
    );
    return { x, y, drawing, timeAt: (left: number) => from + ((left - BOX.left) / across) * (to - from) };
  }, [series, unit, period, limit, width]);

  return (
    <svg
      ref={ref}
      height={BOX.height}
      aria-hidden="true"
      onPointerMove={({ clientX, currentTarget }) =>
        onPoint(timeAt(clientX - currentTarget.getBoundingClientRect().left))
      }
    >
      {cursor && <path className="chart-cursor" d={`M${x(cursor.time)} ${BOX.top}V${BOX.bottom}`} />}
      {drawing}
      {cursor?.points.map(
        (point, index) =>
          point && (
            <circle
              key={index}
              className="chart-series chart-ring"
              data-series={index}
              cx={x(point.time)}
              cy={y(point.value)}
              r="6"
            />
          ),
      )}
    </svg>
  );
}
