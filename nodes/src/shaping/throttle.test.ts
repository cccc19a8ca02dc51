import fc from 'fast-check';
import { expect, it } from 'vitest';
import { pass } from './throttle.ts';

it('lets no more than the rate through in any period, and is late by a fiftieth of one at most', () => {
  const per = 1000;
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 80 }), fc.array(fc.nat(40), { minLength: 200 }), (rate, gaps) => {
      const times = [];
      let [now, passages] = [0, []];
      for (const gap of gaps) {
        now += gap;
        const allowed = Math.max(now, (times.at(-rate) ?? -per) + per);
        let outcome = pass(passages, now, { rate, per });
        if (outcome.waitMs) {
          now += outcome.waitMs;
          outcome = pass(passages, now, { rate, per });
        }
        ({ passages } = outcome);
        times.push(now);
        expect(now >= allowed && now <= allowed + per / 50 && passages.length <= 51).toBe(true);
      }
    }),
    { seed: 6, numRuns: 30 },
  );
});
