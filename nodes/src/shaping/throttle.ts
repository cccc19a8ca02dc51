import { defineNode, duration, unchanged } from '@millrace/engine/model';
import { z } from 'zod';

/** A period is remembered in this many parts at most, whatever the rate. */
const PARTS = 50;
/** A waiting message looks again this often, so that a new rate soon applies. */
const LONGEST_WAIT_MS = 5000;

const config = z.strictObject({
  rate: z.int().min(1).meta({ title: 'Messages', description: 'The most messages to pass on in any one period.' }),
  per: duration
    .refine((ms: number) => ms > 0, { error: 'A period cannot be empty.', params: { fix: 'Use 1ms or more.' } })
    .prefault('1s')
    .meta({ title: 'Period', description: 'Such as 1s or 1m.' }),
});

/** How many messages passed close together, and when the last of them did. */
export type Passage = [at: number, count: number];

/** Lets one more message pass at `now`, or says how long it must wait. */
export function pass(
  passages: readonly Passage[],
  now: number,
  { rate, per }: z.output<typeof config>,
): { passages: Passage[] } | { waitMs: number } {
  const recent = passages.filter(([at]) => at > now - per);
  const [oldest] = recent;
  if (oldest && recent.reduce((sum, [, count]) => sum + count, 0) >= rate) return { waitMs: oldest[0] + per - now };
  const partOf = (time: number): number => Math.floor((time / per) * PARTS);
  const last = recent.at(-1);
  if (!last || partOf(last[0]) < partOf(now)) return { passages: [...recent, [now, 1]] };
  return { passages: [...recent.slice(0, -1), [Math.max(last[0], now), last[1] + 1]] };
}

export const throttle = defineNode({
  type: 'throttle',
  title: 'Throttle',
  summary: 'Passes messages on in order, at no more than a given rate. The rest wait on their edge.',
  icon: 'timer',
  starter: { rate: 10, per: '1s' },
  config,
  lineage: unchanged,
  async process(message, { config: settings, memory, again }) {
    const outcome = pass(((await memory.get('passages')) ?? []) as Passage[], Date.now(), settings);
    if ('waitMs' in outcome) {
      again(null, { afterMs: Math.min(outcome.waitMs, LONGEST_WAIT_MS) });
      return [];
    }
    memory.set('passages', outcome.passages);
    return [message];
  },
});
