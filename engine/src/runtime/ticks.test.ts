import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Schedule } from '../model/node-type.ts';
import { dueTicks } from './ticks.ts';

const scheduleOf = (missed: Schedule['missed'], next: Schedule['next']): Schedule => ({
  missed,
  next,
  output: () => ({ body: '' }),
});

/** Looks at every tick: one over a second late was missed, and at most 500 go at once. */
function naive(all: number[], missed: Schedule['missed'], now: number) {
  const late = all.filter((time) => time < now - 1000);
  const wanted = [...{ all: late, once: late.slice(-1), skip: [] }[missed], ...all.slice(late.length)];
  const times = wanted.filter((time) => time <= now).slice(0, 500);
  return { times, next: wanted[times.length] };
}

describe('dueTicks', () => {
  it.each(['once', 'skip', 'all'] as const)('agrees with a walk through every tick, with missed: %s', (missed) => {
    const gaps = fc.array(fc.constantFrom(1, 7, 999, 1000, 1001, 60_000), { minLength: 1, maxLength: 40, size: 'max' });
    const lateness = fc.oneof(fc.constantFrom(0, 999, 1000, 1001), fc.nat(200_000));
    const property = fc.property(gaps, fc.nat(), lateness, (gaps, pick, lateMs) => {
      const all = gaps.map((_, index) => gaps.slice(0, index + 1).reduce((sum, gap) => sum + gap, 0));
      const now = (all[pick % all.length] ?? 0) + lateMs;
      const schedule = scheduleOf(missed, (after) => all.find((tick) => tick > after));
      expect(dueTicks(schedule, 0, all[0] ?? 0, now)).toEqual(naive(all, missed, now));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it.each(['once', 'skip', 'all'] as const)('leaves a surplus for the next commit, with missed: %s', (missed) => {
    const all = Array.from({ length: 4000 }, (_, index) => index + 1);
    const everyMillisecond = scheduleOf(missed, (time) => time + 1);
    expect(dueTicks(everyMillisecond, 0, 1, 3000)).toEqual(naive(all, missed, 3000));
  });

  it('does not walk through a year of missed ticks', () => {
    const year = 365 * 86_400_000;
    let asked = 0;
    const everyMinute = scheduleOf('once', (time) => {
      asked++;
      return (Math.floor(time / 60_000) + 1) * 60_000;
    });
    expect(dueTicks(everyMinute, 0, 60_000, year + 30_000)).toEqual({ times: [year], next: year + 60_000 });
    expect(asked).toBeLessThan(50);
  });
});
