import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type BreakerEvent, CLOSED, parseBreaker, stepBreaker } from './breaker.ts';

const eventsOf = (types, policy = { failures: 3, successes: 2, openForMs: 1000 }): BreakerEvent[] =>
  types.map((type) => ({ type, policy }));
const OPENING = 'failed failed failed';

describe('a breaker', () => {
  it.each([
    ['failed failed', 'closed'],
    ['failed failed succeeded failed failed', 'closed'],
    [OPENING, 'open'],
    [`${OPENING} succeeded succeeded`, 'open'],
    [`${OPENING} probed succeeded`, 'half-open'],
    [`${OPENING} probed succeeded probed failed`, 'open'],
    [`${OPENING} probed succeeded probed failed probed succeeded`, 'half-open'],
    [`${OPENING} probed succeeded probed succeeded failed failed`, 'closed'],
  ])('after "%s" is %s', (history, state) => {
    expect(stepBreaker(parseBreaker(undefined), eventsOf(history.split(' '))).value).toBe(state);
  });

  it('ends the same whether or not it was stored between events', () => {
    const count = fc.integer({ min: 1, max: 3 });
    const policies = fc.record({ failures: count, successes: count, openForMs: count });
    const histories = fc.array(fc.constantFrom('failed', 'succeeded', 'probed'), { maxLength: 30, size: 'max' });
    const property = fc.property(histories, policies, (types, policy) => {
      const events = eventsOf(types, policy);
      const stored = events.reduce((from, event) => parseBreaker(JSON.stringify(stepBreaker(from, [event]))), CLOSED);
      expect(stored).toEqual(stepBreaker(CLOSED, events));
    });
    fc.assert(property, { seed: 1 });
  });
});
