import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Failed, type LaneEvent, type LaneSnapshot, stepLane } from './lane.ts';

const HOUR = 3_600_000;
const runs = { seed: 1, numRuns: 100 };
const failure = { code: 'X', detail: 'It failed.', at: '2030-01-01T00:00:00.000Z' };
const retry = { attempts: 3, delayMs: 1000, maxDelayMs: 5000, jitter: 0, maxOutageMs: Infinity };
const policyWith = (fields = {}, onExhausted = 'dead-letter') => ({ retry: { ...retry, ...fields }, onExhausted });
const failed = (kind, policy, fields = {}): Failed => ({
  type: 'failed',
  kind,
  failure,
  policy,
  now: 0,
  random: 0,
  ...fields,
});

const share = fc.double({ min: 0, max: 1, noNaN: true });
const policies = fc.record({
  retry: fc.record({
    attempts: fc.integer({ min: 0, max: 4 }),
    delayMs: fc.integer({ min: 1000, max: 5000 }),
    maxDelayMs: fc.integer({ min: 5000, max: 60_000 }),
    jitter: share,
    maxOutageMs: fc.constantFrom(0, 2000, Infinity),
  }),
  onExhausted: fc.constantFrom('dead-letter', 'halt'),
});
const move = fc.record({
  what: fc.constantFrom('fault', 'fault', 'outage', 'outage', 'fatal', 'succeeded', 'skipped'),
  random: share,
});
const histories = fc.tuple(policies, fc.array(move, { maxLength: 30, size: 'max' })).map(([policy, moves]) => ({
  policy,
  events: moves.map(
    ({ what, random }, index): LaneEvent =>
      what === 'succeeded' || what === 'skipped' ? { type: what } : failed(what, policy, { random, now: index * 1000 }),
  ),
}));

/** Sends one event at a time, through JSON as between commits. */
function walk(events: LaneEvent[]) {
  let stored: LaneSnapshot | undefined;
  return events.map((event) => {
    const before = stored;
    const step = stepLane(before, [event]);
    stored = step.snapshot && JSON.parse(JSON.stringify(step.snapshot));
    return { event, before, ...step };
  });
}

const always = (check) =>
  fc.assert(
    fc.property(histories, ({ policy, events }) => {
      for (const step of walk(events)) check(step, policy);
    }),
    runs,
  );

describe('a lane', () => {
  it('uses no attempt on an outage', () => {
    always(({ event, before, snapshot, deadLetter }, policy) => {
      if (event.kind !== 'outage' || policy.retry.maxOutageMs !== Infinity || before?.value === 'halted') return;
      expect(snapshot).toMatchObject({ value: 'waiting', context: { attempts: before?.context.attempts ?? 0 } });
      expect(deadLetter).toBeUndefined();
    });
  });

  it('never makes more attempts than its policy allows', () => {
    always(({ snapshot, deadLetter }, { retry }) => {
      const made = deadLetter?.attempts ?? snapshot?.context.attempts ?? 0;
      expect(made).toBeLessThanOrEqual(retry.attempts || Infinity);
      if (snapshot?.value === 'retrying') expect(made).toBeLessThan(retry.attempts || Infinity);
    });
  });

  it('waits for whole milliseconds, within its policy', () => {
    always(({ snapshot }, { retry }) => {
      if (snapshot?.value !== 'retrying' && snapshot?.value !== 'waiting') return;
      expect(Number.isInteger(snapshot.context.delayMs)).toBe(true);
      expect(snapshot.context.delayMs).toBeGreaterThanOrEqual(retry.delayMs * (1 - retry.jitter));
      expect(snapshot.context.delayMs).toBeLessThanOrEqual(retry.maxDelayMs);
    });
  });

  it('stays halted until its head is skipped', () => {
    always(({ event, before, snapshot, deadLetter }, { onExhausted }) => {
      if (onExhausted === 'halt') expect(deadLetter !== undefined).toBe(event.type === 'skipped');
      if (before?.value === 'halted') expect(snapshot).toEqual(event.type === 'skipped' ? undefined : before);
    });
  });

  it('ends the same whether or not it was stored between events', () => {
    const property = fc.property(histories, ({ events }) => {
      expect(walk(events).at(-1)?.snapshot).toEqual(stepLane(undefined, events).snapshot);
    });
    fc.assert(property, runs);
  });

  it('dead-letters on the last attempt, or at once for a fatal fault', () => {
    const steps = walk(['fault', 'fault', 'fault', 'fatal'].map((kind) => failed(kind, policyWith())));
    expect(steps.map(({ deadLetter }) => deadLetter?.attempts)).toEqual([undefined, undefined, 3, 1]);
  });

  it('doubles its delay up to the longest, and with 0 attempts never gives up', () => {
    const steps = walk(Array(60).fill(failed('fault', policyWith({ attempts: 0 }))));
    expect(steps.map(({ snapshot }) => snapshot?.context.delayMs)).toEqual([1000, 2000, 4000, ...Array(57).fill(5000)]);
  });

  it.each([
    [1, 1000],
    [20_000, 20_000],
    [24 * HOUR, HOUR],
  ])('asked to wait %i ms, waits %i', (retryAfterMs, delayMs) => {
    const { snapshot } = stepLane(undefined, [failed('outage', policyWith(), { retryAfterMs })]);
    expect(snapshot?.context.delayMs).toBe(delayMs);
  });

  it('counts an outage past maxOutage as a fault, for later messages too, until one succeeds', () => {
    const outage = (now) => failed('outage', policyWith({ attempts: 1, maxOutageMs: 100 }), { now });
    const steps = walk([outage(0), outage(99), outage(100), outage(101), { type: 'succeeded' }, outage(102)]);
    expect(steps.map(({ deadLetter }) => deadLetter?.attempts ?? 0)).toEqual([0, 0, 1, 1, 0, 0]);
  });
});
