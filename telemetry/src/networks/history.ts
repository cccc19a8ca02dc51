import type { MetricInput, NetworkMetrics, NetworkSample, Resolution } from '@millrace/engine';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

/** Each is a kind of its own, so that under the quota the fine ones give way first. */
export const TIERS: Readonly<Record<Resolution, { kind: string; spanMs?: number; keepMs: number }>> = {
  sample: { kind: 'sample', keepMs: 6 * HOUR_MS },
  '5m': { kind: 'minutes', spanMs: 5 * MINUTE_MS, keepMs: 7 * DAY_MS },
  '1h': { kind: 'hours', spanMs: HOUR_MS, keepMs: 90 * DAY_MS },
};

export function pointOf(sample: NetworkSample, recoveryMs: number): NetworkMetrics {
  const { from, to, processed, retries, lagMs, backlog, latencyMs = null } = sample;
  const rate = (processed * 1000) / (to - from);
  return { timestamp: from, durationMs: to - from, processed, rate, retries, lagMs, backlog, latencyMs, recoveryMs };
}

/** Adds a sample to the span that starts at `start`, which lasts as far as its last sample. */
export function rolledUp(start: number, sofar: NetworkMetrics | undefined, point: NetworkMetrics): NetworkMetrics {
  const points = sofar ? [sofar, point] : [point];
  const sum = (of: (each: NetworkMetrics) => number): number => points.reduce((total, each) => total + of(each), 0);
  const most = (of: (each: NetworkMetrics) => number): number => Math.max(...points.map(of));
  const processed = sum((each) => each.processed);
  const durationMs = point.timestamp + point.durationMs - start;
  return {
    timestamp: start,
    durationMs,
    processed,
    // A sample that began in the span before counts here whole, so its time does too.
    rate: (processed * 1000) / Math.max(durationMs, point.durationMs),
    retries: sum((each) => each.retries),
    lagMs: most((each) => each.lagMs),
    backlog: most((each) => each.backlog),
    latencyMs: processed === 0 ? null : sum((each) => (each.latencyMs ?? 0) * each.processed) / processed,
    recoveryMs: most((each) => each.recoveryMs),
  };
}

/** A span as the hub's ordinary metrics. */
export function envelopesOf({ network, environment = 'default' }: NetworkSample, span: NetworkMetrics): MetricInput[] {
  const values = [
    ['network.rate', span.rate, 'RECORDS_PER_SECOND'],
    ['network.lag', span.lagMs, 'MILLISECONDS'],
    ['network.latency', span.latencyMs, 'MILLISECONDS'],
    ['network.retries', span.retries, 'COUNT'],
  ] as const;
  const common = { environment, pipeline: network, mode: 'STREAMING', provider: 'millrace' } as const;
  return values.flatMap(([name, value, unit]) =>
    value === null ? [] : { ...common, name, value, unit, timestamp: span.timestamp },
  );
}
