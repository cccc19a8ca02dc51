import sampleLua from './lua/sample.lua?raw';
import { script } from './script.ts';
import type { Guard, Store } from './store.ts';

const sampleScript = script(sampleLua);

/** What a network did between two times on Redis's clock. */
export interface Period {
  readonly from: number;
  readonly to: number;
  /** Whether it committed anything. */
  readonly stirred: boolean;
  /** The messages that crossed its busiest edge. */
  readonly processed: number;
  /** The attempts that failed. */
  readonly retries: number;
  /** The mean time to cross its slowest edge. */
  readonly latencyMs?: number;
  /** When the first outage, replay or restart of the period began. */
  readonly disturbedAt?: number;
}

interface PeriodRequest {
  readonly guard: Guard;
  readonly nodes: readonly string[];
  readonly edges: readonly string[];
  readonly everyMs: number;
  /** For how long this process has run. */
  readonly upMs: number;
}

/** Undefined if it is too soon, as it is for every process but the first to ask. */
export const endPeriod = async (store: Store, request: PeriodRequest): Promise<Period | undefined> =>
  (await store.run<{ period?: Period }>(sampleScript, request)).reply.period;

export async function restSampling(store: Store, guard: Guard, { to }: Period): Promise<void> {
  await store.run(sampleScript, { guard, restAt: to });
}

/** With 0, never. */
export async function describeAgainIn(store: Store, guard: Guard, describeInMs: number): Promise<void> {
  await store.run(sampleScript, { guard, describeInMs });
}
