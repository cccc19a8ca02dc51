import type { MetricUnit } from '@millrace/engine/wire';
import { formatBytes, formatTime } from '../ui/format.ts';

const exact = new Intl.NumberFormat('en', {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: 'morePrecision',
});
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });

const SPANS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

export const formatNumber = (value: number): string => exact.format(value);
export const formatMoment = (timestamp: number): string => formatTime(new Date(timestamp).toISOString());

/** Rounded down, so that a score with any failure never reads as 100%. */
export const formatScore = (score: number): string => `${Math.floor(score * 10_000 + 1e-7) / 100}%`;

function inOneUnit(milliseconds: number): string {
  const [unit, size] = SPANS.find(([, each]) => Math.abs(milliseconds) >= each) ?? ['ms', 1];
  return `${exact.format(milliseconds / size)} ${unit}`;
}

/** From a minute up, in its two largest units: `9 min 29 s`. */
export function formatDuration(milliseconds: number): string {
  const index = SPANS.findIndex(([, each]) => milliseconds >= each);
  const [large, small] = [SPANS[index], SPANS[index + 1]];
  if (!large || !small) return inOneUnit(milliseconds);
  const rest = Math.floor((milliseconds % large[1]) / small[1]);
  return `${Math.floor(milliseconds / large[1])} ${large[0]}${rest > 0 ? ` ${rest} ${small[0]}` : ''}`;
}

export type Unit = MetricUnit | 'SCORE';

/** `short` is for an axis. */
export function formatValue(value: number, unit: Unit, short = false): string {
  const number = (short ? compact : exact).format(value);
  const bytes = (value < 0 ? '-' : '') + formatBytes(Math.abs(value));
  const duration = short ? inOneUnit : formatDuration;
  return {
    COUNT: number,
    RATIO: number,
    PERCENT: `${number}%`,
    SCORE: formatScore(value),
    BYTES: bytes,
    BYTES_PER_SECOND: `${bytes}/s`,
    RECORDS_PER_SECOND: `${number}/s`,
    MILLISECONDS: duration(value),
    SECONDS: duration(value * 1000),
  }[unit];
}

/** What a round value in `unit` is a multiple of, among values as large as `size`. */
export function roundUnit(size: number, unit: Unit): number {
  if (unit.startsWith('BYTES')) return 1024 ** Math.floor(Math.log2(Math.max(1, size)) / 10);
  const scale = unit === 'SECONDS' ? 1000 : unit === 'MILLISECONDS' ? 1 : undefined;
  return scale ? (SPANS.find(([, each]) => size * scale >= each)?.[1] ?? 1) / scale : 1;
}
