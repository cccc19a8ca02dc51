/** Remembers what `load` found for `ttlMs` from when it was asked. Misses are not kept, so strangers cannot fill it. */
export class LookupCache<Value> {
  readonly #entries = new Map<string, { value: Promise<Value | undefined>; expiresAt: number }>();
  readonly #ttlMs: number;
  readonly #load: (key: string) => Promise<Value | undefined>;

  constructor(ttlMs: number, load: (key: string) => Promise<Value | undefined>) {
    this.#ttlMs = ttlMs;
    this.#load = load;
  }

  get(key: string): Promise<Value | undefined> {
    const now = performance.now();
    const known = this.#entries.get(key);
    if (known && now < known.expiresAt) return known.value;
    // The promise is what is kept, so an answer still on its way cannot undo a `forget`.
    const value = this.#load(key);
    this.#entries.set(key, { value, expiresAt: now + this.#ttlMs });
    const forget = (): void => this.forget(key);
    value.then((found) => found ?? forget(), forget);
    return value;
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }
}
