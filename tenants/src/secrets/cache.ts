/** How long a miss or a failure is remembered, so that a backlog does not hammer a provider. */
const MISS_MS = 1000;

/** Shares a look-up between all who ask while it is under way, and for `lifeMs` after it. */
export class SecretCache<Value> {
  readonly #entries = new Map<string, Promise<Value | undefined>>();
  readonly #lifeMs: number;

  constructor(lifeMs: number) {
    this.#lifeMs = lifeMs;
  }

  get(key: string, load: () => Promise<Value | undefined>): Promise<Value | undefined> {
    const known = this.#entries.get(key);
    if (known) return known;
    const value = load();
    this.#entries.set(key, value);
    // By a timer, so that a secret which nothing uses any more leaves memory.
    const forgetIn = (ms: number): unknown =>
      setTimeout(() => this.#entries.delete(key), Math.min(ms, this.#lifeMs)).unref();
    value.then(
      (found) => forgetIn(found === undefined ? MISS_MS : this.#lifeMs),
      () => forgetIn(MISS_MS),
    );
    return value;
  }
}
