import { setTimeout as sleep } from 'node:timers/promises';

/** A message that kills its process mostly does so at once, and a slow one must not hold up another tenant. */
const STRANGER_MS = 2000;

/** Runs the messages that may have killed a process one at a time, so that the next crash points to one. */
export class Suspects {
  readonly #ofTenant = new WeakMap<object, Promise<unknown>>();
  #latest: Promise<unknown> = Promise.resolve();

  alone<Result>(tenant: object, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#ofTenant.get(tenant) ?? Promise.resolve()).then(() => this.#afterStrangers(work));
    this.#ofTenant.set(tenant, Promise.allSettled([result]).then(Boolean));
    return result;
  }

  #afterStrangers<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = Promise.race([this.#latest, sleep(STRANGER_MS, undefined, { ref: false })]).then(work);
    this.#latest = result.catch(() => {});
    return result;
  }
}
