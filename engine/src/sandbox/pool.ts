import { interrupted } from './faults.ts';
import type { Job, Tenancy } from './job.ts';
import { PoolThread } from './pool-thread.ts';

const WATCH_MS = 50;
/** How long a thread is left to a function that stalled it. */
const HOLD_MS = 30_000;
/** Threads that may be started to replace held ones, and how many of them one tenant may hold. */
const SPARE_THREADS = 8;
const HELD_PER_TENANT = 3;

const leastBusy = (threads: PoolThread[]): PoolThread | undefined =>
  threads.toSorted(
    (a, b) => Number(a.stalled) - Number(b.stalled) || a.residents.size - b.residents.size || a.load - b.load,
  )[0];

/**
 * Places functions on threads. A function stays on one thread, where its instance is. One that stalls its thread is
 * left to hold it, and the others move away.
 */
export class Pool {
  readonly #entry: URL;
  readonly #size: number;
  readonly #holders = new Map<PoolThread, { tenancy: Tenancy; until: number }>();
  #threads: PoolThread[] = [];
  #watch: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(entry: URL, size: number) {
    this.#entry = entry;
    this.#size = size;
  }

  submit(job: Job): void {
    if (this.#closed) {
      job.fail(interrupted());
      return;
    }
    this.#tidy();
    const home = this.#threads.find((thread) => thread.residents.has(job.tenancy));
    const thread = this.#place(job.tenancy, home);
    if (thread !== home) home?.evict(job.tenancy);
    thread.submit(job);
    // This timer is also what keeps the process alive while there is work.
    this.#watch ??= setInterval(() => this.#inspect(), WATCH_MS);
  }

  evict(tenancy: Tenancy): void {
    for (const thread of this.#threads) thread.evict(tenancy);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#watch);
    await Promise.all(this.#threads.map((thread) => thread.end()));
  }

  #place(tenancy: Tenancy, home: PoolThread | undefined): PoolThread {
    if (home && this.#holders.get(home)?.tenancy === tenancy) return home;
    const held = this.#threads.filter((thread) => {
      return this.#holders.get(thread)?.tenancy.source.tenant === tenancy.source.tenant;
    });
    if (held.length >= HELD_PER_TENANT) {
      return home && held.includes(home) && !home.stalled ? home : (leastBusy(held) as PoolThread);
    }
    const free = this.#threads.filter((thread) => !this.#holders.has(thread));
    if (home && free.includes(home)) return home;
    const best = leastBusy(free);
    const mayGrow = free.length < this.#size && this.#threads.length < this.#size + SPARE_THREADS;
    if (mayGrow && best?.residents.size !== 0) {
      const thread = new PoolThread(this.#entry, (job) => this.submit(job));
      this.#threads.push(thread);
      return thread;
    }
    return best ?? (home && !home.stalled ? home : (leastBusy(this.#threads) as PoolThread));
  }

  #inspect(): void {
    const now = performance.now();
    for (const thread of this.#threads) {
      const wasStalled = thread.stalled;
      const tenancy = thread.inspect(now);
      if (!tenancy) continue;
      this.#holders.set(thread, { tenancy, until: now + HOLD_MS });
      if (!wasStalled) thread.withdraw((job) => job.tenancy !== tenancy);
    }
    if (this.#threads.every((thread) => thread.load === 0)) {
      clearInterval(this.#watch);
      this.#watch = undefined;
    }
  }

  /** Forgets ended threads and old holds, and ends a thread that is no longer needed. */
  #tidy(): void {
    for (const [thread, { until }] of this.#holders) {
      if (thread.ended || until < performance.now()) this.#holders.delete(thread);
    }
    const free = this.#threads.filter((thread) => !thread.ended && !this.#holders.has(thread));
    if (free.length > this.#size) void leastBusy(free.filter((thread) => thread.load === 0))?.end();
    this.#threads = this.#threads.filter((thread) => !thread.ended);
  }
}
