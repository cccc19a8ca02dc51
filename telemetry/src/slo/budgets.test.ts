import { describe, expect, it } from 'vitest';
import { rolledUp } from '../networks/history.ts';
import { budgetList, DEFAULT_BUDGETS, evaluate, observation, retryRatePercent } from './budgets.ts';
import { type Watch, watched } from './live.ts';

const budget = {
  profile: 'p',
  maxLagMs: 1000,
  minThroughputRecordsPerSec: 50,
  maxRetryRatePercent: 7,
  maxReplayRecoveryMs: 15_000,
};
const atLimits = {
  profile: 'p',
  lagMs: 1000,
  throughputRecordsPerSec: 50,
  retryCount: 7,
  processedRecords: 100,
  replayRecoveryMs: 15_000,
};
const reasonFor = (...changes) =>
  evaluate(
    changes.map((change) => ({ ...atLimits, ...change })),
    [budget],
  ).results[0].reason;

describe('evaluating', () => {
  it('passes at the limits, fails with no observation, and keeps the order of the budgets', () => {
    expect(evaluate([{ ...atLimits, profile: 'stray' }, atLimits], [{ ...budget, profile: 'q' }, budget])).toEqual({
      results: [
        { profile: 'q', passed: false, reason: 'no observation' },
        { profile: 'p', passed: true, reason: 'within budget' },
      ],
      failures: 1,
    });
  });

  it('names every limit that is broken, by the worst observation', () => {
    expect(reasonFor({ lagMs: 1001, throughputRecordsPerSec: 49.5 }, { retryCount: 8, replayRecoveryMs: 15_001 })).toBe(
      'lag 1001 ms is above maxLagMs 1000; throughput 49.5/s is below minThroughputRecordsPerSec 50; ' +
        'retry rate 8% is above maxRetryRatePercent 7; replay recovery 15001 ms is above maxReplayRecoveryMs 15000',
    );
  });

  it('compares the retry rate unrounded, and takes it for 0 when nothing was processed', () => {
    expect(reasonFor({ retryCount: 70_001, processedRecords: 1e6 })).toContain('retry rate 7.0001%');
    expect(retryRatePercent({ ...atLimits, processedRecords: 0 })).toBe(0);
  });

  it('refuses what makes no sense', () => {
    expect(budgetList.safeParse(DEFAULT_BUDGETS).success).toBe(true);
    expect(budgetList.safeParse([budget, budget]).error.issues[0].path).toEqual([1, 'profile']);
    for (const change of [{ profile: ' ' }, { maxLagMs: -1 }, { maxRetryRatePercent: 101 }, { maxLagMs: undefined }]) {
      expect(budgetList.safeParse([{ ...budget, ...change }]).success).toBe(false);
    }
    for (const change of [{ lagMs: Number.NaN }, { retryCount: 0.5 }, { processedRecords: -1 }]) {
      expect(observation.safeParse({ ...atLimits, ...change }).success).toBe(false);
    }
  });
});

describe('a network that is measured', () => {
  /** Each change is a period of 10 s. */
  function play(against, ...changes) {
    let watch: Watch | undefined;
    return changes.map((change, index) => {
      const [from, to] = [index * 10_000, index * 10_000 + 10_000];
      const sample = { network: 'n', slo: 'p', from, to, processed: 0, retries: 0, backlog: 0, lagMs: 0, ...change };
      const next = watched(watch, sample, { ...budget, ...against });
      watch = next.watch;
      return [next.recoveryMs, ...next.events.map(({ type, data }) => `${type}: ${data.reason.split(' ')[0]}`)];
    });
  }

  it('is slow only while it has work waiting, and says so once', () => {
    const behind = { processed: 20, backlog: 5, lagMs: 10_000 };
    expect(play({ maxLagMs: 1e6 }, {}, { processed: 1 }, behind, behind, { ...behind, processed: 500 })).toEqual([
      [0],
      [0],
      [0, 'slo.breach: throughput'],
      [0],
      [0, 'slo.recovered: within'],
    ]);
  });

  it('is recovering from an outage until it has caught up', () => {
    const periods = [
      { disturbedAt: 8000, inOutage: true, backlog: 9, lagMs: 2000 },
      { disturbedAt: 11_000, inOutage: true, backlog: 90, lagMs: 12_000 },
      { backlog: 40, lagMs: 11_000 },
      { backlog: 2, lagMs: 30 },
      { backlog: 40, lagMs: 10_000 },
    ];
    expect(play({ maxLagMs: 1e6, minThroughputRecordsPerSec: 0 }, ...periods)).toEqual([
      [2000],
      [12_000],
      [22_000, 'slo.breach: replay'],
      [0, 'slo.recovered: within'],
      [0],
    ]);
  });

  it('recovers when its budget is taken off', () => {
    expect(play({}, { backlog: 1, lagMs: 2000 }, { slo: undefined })[1]).toEqual([0, 'slo.recovered: within']);
  });

  it('rolls up sums, peaks and a weighted latency', () => {
    const point = { durationMs: 10_000, retries: 1, backlog: 0, recoveryMs: 0 };
    const first = rolledUp(0, undefined, { ...point, timestamp: 0, processed: 30, lagMs: 70, latencyMs: 10 });
    expect(rolledUp(0, first, { ...point, timestamp: 10_000, processed: 10, lagMs: 5, latencyMs: 50 })).toMatchObject({
      durationMs: 20_000,
      processed: 40,
      rate: 2,
      retries: 2,
      lagMs: 70,
      latencyMs: 20,
    });
  });
});
