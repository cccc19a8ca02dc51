/** A hint can be lost, so a long poll also looks again this often. */
const RECHECK_MS = 1000;

export interface Attempt<Value> {
  readonly value: Value;
  /** Whether `value` is worth answering with before the time is up. */
  readonly found: boolean;
  /** The topic of the hints that make it worth looking again. */
  readonly topic: string;
  readonly waitMs?: number;
}

/** Wakes long polls when a hint says that there may be something for them. */
export class Signals {
  readonly #listeners = new Map<string, Set<(topic?: string) => void>>();
  #closed = false;

  /** With no topic, wakes all of the tenant's. */
  raise(tenantId: string, topic?: string): void {
    for (const listener of this.#listeners.get(tenantId) ?? []) listener(topic);
  }

  close(): void {
    this.#closed = true;
    for (const tenantId of this.#listeners.keys()) this.raise(tenantId);
  }

  /** Repeats `attempt` until it finds something, the time is up, `signal` aborts or the engine stops. */
  async poll<Value>(
    tenantId: string,
    waitMs: number,
    signal: AbortSignal | undefined,
    attempt: () => Promise<Attempt<Value>>,
  ): Promise<Value> {
    const deadline = performance.now() + waitMs;
    const raised = new Set<string | undefined>();
    let onRaise = (): void => {};
    const listener = (topic?: string): void => {
      raised.add(topic);
      onRaise();
    };
    const stopListening = this.#listen(tenantId, listener, signal);
    try {
      for (;;) {
        raised.clear();
        const result = await attempt();
        const left = deadline - performance.now();
        if (result.found || left <= 0) return result.value;
        await new Promise<void>((resolve) => {
          const timer = setTimeout(resolve, Math.min(left, result.waitMs ?? left, RECHECK_MS));
          onRaise = (): void => {
            if (!this.#closed && !raised.has(result.topic) && !raised.has(undefined)) return;
            clearTimeout(timer);
            resolve();
          };
          onRaise();
        });
        if (this.#closed || signal?.aborted) return result.value;
      }
    } finally {
      stopListening();
    }
  }

  #listen(tenantId: string, listener: (topic?: string) => void, signal?: AbortSignal): () => void {
    const listeners = this.#listeners.get(tenantId) ?? new Set();
    const onAbort = (): void => listener();
    this.#listeners.set(tenantId, listeners.add(listener));
    signal?.addEventListener('abort', onAbort);
    return (): void => {
      signal?.removeEventListener('abort', onAbort);
      listeners.delete(listener);
      if (listeners.size === 0) this.#listeners.delete(tenantId);
    };
  }
}
