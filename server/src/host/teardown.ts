import type { Logger } from '@millrace/engine';

/** Undoes a start, whole or partial, last step first. */
export class Teardown {
  readonly #steps: (() => unknown)[] = [];
  readonly #log: Logger;
  #done?: Promise<void>;

  constructor(log: Logger) {
    this.#log = log;
  }

  add(step: () => unknown): void {
    this.#steps.unshift(step);
  }

  /** Runs once however often it is called. A step that fails is logged, and the rest still run. */
  run(): Promise<void> {
    this.#done ??= this.#runSteps();
    return this.#done;
  }

  async #runSteps(): Promise<void> {
    for (const step of this.#steps) {
      try {
        await step();
      } catch (error) {
        this.#log.error({ err: error }, 'Part of the server did not stop cleanly.');
      }
    }
  }
}
