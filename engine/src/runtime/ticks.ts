import type { Schedule } from '../model/node-type.ts';

/** A tick that is later than this was missed. */
const LATE_MS = 1000;
const MOST_TICKS = 500;

export interface Ticks {
  readonly times: readonly number[];
  /** The first tick that these do not cover. */
  readonly next?: number;
}

type Next = (time: number) => number | undefined;

/** Searches back from `limit`, so that a year of missed ticks costs no more than a few. `first` is a tick before it. */
function lastBefore(next: Next, first: number, limit: number): number {
  let last = first;
  for (let span = LATE_MS; limit - span > first && last === first; span *= 2) {
    const found = next(limit - span);
    if (found !== undefined && found < limit) last = found;
  }
  for (let time = next(last); time !== undefined && time < limit; time = next(time)) last = time;
  return last;
}

/** The ticks to send at `now`, when `first` is the earliest that has not been dealt with. */
export function dueTicks(schedule: Schedule, since: number, first: number, now: number): Ticks {
  const after: Next = (time) => schedule.next(time, since);
  const times: number[] = [];
  let next: number | undefined = first;
  if (schedule.missed !== 'all' && first < now - LATE_MS) {
    const lastMissed = lastBefore(after, first, now - LATE_MS);
    if (schedule.missed === 'once') times.push(lastMissed);
    next = after(lastMissed);
  }
  for (; next !== undefined && next <= now && times.length < MOST_TICKS; next = after(next)) times.push(next);
  return { times, next };
}
