import { expect, it } from 'vitest';
import { timeTicks, valueTicks } from './scales.ts';

it('spans any values with a few round ticks', () => {
  expect(valueTicks(0, 150_000)).toEqual([0, 50_000, 100_000, 150_000]);
  expect(valueTicks(0.972, 1)).toEqual([0.97, 0.98, 0.99, 1]);
  expect(valueTicks(-3, 4)).toEqual([-4, -2, 0, 2, 4]);
  expect(valueTicks(0, 170_000, 60_000)).toEqual([0, 60_000, 120_000, 180_000]);
  expect(valueTicks(0, 0, 1, 1)).toEqual([0, 1]);
});

it('puts time ticks on local midnights when they are days apart', () => {
  const midnight = (day: number) => new Date(2024, 0, day).getTime();
  const ticks = timeTicks(midnight(10) + 1, midnight(13), 4);
  expect(ticks.map(({ time }) => time)).toEqual([11, 12, 13].map(midnight));
});
