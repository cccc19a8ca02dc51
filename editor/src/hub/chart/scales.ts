const MINUTE_MS = 60_000;
const DAY_MS = 1440 * MINUTE_MS;
const TIME_STEPS = [1 / 60, 1 / 12, 1 / 4, 1, 2, 5, 15, 30, 60, 120, 180, 360, 720].map((minutes) =>
  Math.round(minutes * MINUTE_MS),
);

/** The least of 1, 2, 5, 10, 20 … that is at least `least`. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
}

/** Two to six round values that span `low` to `high`. Their step is a round number of `unit`, and at least `finest`. */
export function valueTicks(low: number, high: number, unit = 1, finest = 0): number[] {
  const step = Math.max(finest, unit * roundStep((high / 4 - low / 4 || 1 / 4) / unit));
  const first = Math.floor(low / step + 1e-9);
  const count = Math.max(1, Math.ceil(high / step - 1e-9) - first);
  return Array.from({ length: count + 1 }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

/** At most `most` + 1 round local times from `from` to `to`. Midnight is labelled with its date. */
export function timeTicks(from: number, to: number, most: number): { time: number; label: string }[] {
  const least = (to - from) / most;
  const step = TIME_STEPS.find((each) => each >= least) ?? DAY_MS * roundStep(Math.max(1, least / DAY_MS));
  const offsetAt = (time: number): number => new Date(time).getTimezoneOffset() * MINUTE_MS;
  const ticks = [];
  for (let local = Math.ceil((from - offsetAt(from)) / step) * step; local + offsetAt(local) <= to; local += step) {
    const date = new Date(local + offsetAt(local));
    const style: Intl.DateTimeFormatOptions =
      local % DAY_MS === 0
        ? { month: 'short', day: 'numeric', year: step > 20 * DAY_MS ? 'numeric' : undefined }
        : { timeStyle: step < MINUTE_MS ? 'medium' : 'short' };
    ticks.push({ time: date.getTime(), label: date.toLocaleString(undefined, style) });
  }
  return ticks;
}
