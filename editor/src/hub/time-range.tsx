import type { Page, TimeQuery } from '@millrace/engine/wire';
import { ChevronLeft, ChevronRight, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../ui/button.tsx';
import { Notice } from '../ui/states.tsx';
import { ChoiceFilter } from './filters.tsx';
import { formatMoment, formatNumber } from './format.ts';
import { type Filters, usePlace } from './location.ts';

const HOUR_MS = 3_600_000;
const MOST_POINTS = 5000;

const RANGES = [
  { id: '15m', title: '15 minutes', spanMs: HOUR_MS / 4 },
  { id: '1h', title: '1 hour', spanMs: HOUR_MS },
  { id: '6h', title: '6 hours', spanMs: 6 * HOUR_MS },
  { id: '24h', title: '24 hours', spanMs: 24 * HOUR_MS },
  { id: '7d', title: '7 days', spanMs: 7 * 24 * HOUR_MS },
  { id: '30d', title: '30 days', spanMs: 30 * 24 * HOUR_MS },
  { id: 'all', title: 'All that is kept', spanMs: undefined },
] as const;

type RangeId = (typeof RANGES)[number]['id'];

/** In epoch milliseconds. With neither end, it is all time. */
export interface Period {
  from?: number;
  to?: number;
}

export function periodOf({ range, until }: Filters, fallback: RangeId): Period {
  const { spanMs } = RANGES.find(({ id }) => id === (range ?? fallback)) ?? {};
  const to = Number(until) || Date.now();
  return spanMs ? { from: to - spanMs, to } : {};
}

export function TimeRange({ fallback, reload }: { fallback: RangeId; reload(): void }): ReactNode {
  const { filters, setFilters } = usePlace();
  const step = (sign: number) => (): void => {
    const { from = 0, to = 0 } = periodOf(filters, fallback);
    const until = to + sign * (to - from);
    setFilters({ until: until + (to - from) / 2 > Date.now() ? '' : String(until) });
  };
  const isAll = periodOf(filters, fallback).to === undefined;
  return (
    <>
      <ChoiceFilter
        name="range"
        label="Time range"
        fallback={fallback}
        choices={RANGES.map(({ id, title }) => [id, title])}
      />
      <span className="steppers">
        <IconButton icon={ChevronLeft} label="Earlier" disabled={isAll} onClick={step(-1)} />
        <IconButton icon={ChevronRight} label="Later" disabled={isAll || !filters.until} onClick={step(1)} />
        <IconButton icon={RotateCw} label="Refresh" onClick={reload} />
      </span>
    </>
  );
}

export interface History<Item> {
  /** Oldest first. */
  items: Item[];
  period: Period;
  /** Whether older ones in the period were left out. */
  cut: boolean;
}

/** The newest items of a period, as many as are worth drawing. */
export async function loadHistory<Item>(
  list: (query: TimeQuery) => Promise<Page<Item>>,
  period: Period,
): Promise<History<Item>> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await list({ ...period, order: 'newest', limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor && items.length < MOST_POINTS);
  return { items: items.reverse(), period, cut: cursor !== undefined };
}

export const CutNotice = ({ history: { cut, items } }: { history: History<{ timestamp: number }> }): ReactNode =>
  cut && (
    <Notice tone="warning">
      Only the newest {formatNumber(items.length)} are drawn, back to {formatMoment(items[0]?.timestamp ?? 0)}. Narrow
      the filters or the time range to see the rest.
    </Notice>
  );
