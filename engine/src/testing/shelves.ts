import type { Json } from '../model/wire.ts';
import type { Change } from '../runtime/memory-session.ts';
import { TableSession } from '../runtime/table-session.ts';
import type { Ledger } from './ledger.ts';

/** Values that expire by a test's clock. */
class Shelf<Value> {
  readonly #ledger: Ledger;
  readonly #entries = new Map<string, { value: Value; endsAt: number }>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  get(key: string): Value | undefined {
    return this.#live(key)?.value;
  }

  /** `keep` leaves the expiry as it is. */
  set(key: string, value: Value | undefined, ttlMs: number | 'keep' = Infinity): void {
    const endsAt = ttlMs === 'keep' ? (this.#live(key)?.endsAt ?? Infinity) : this.#ledger.now + ttlMs;
    if (value === undefined) this.#entries.delete(key);
    else this.#entries.set(key, { value, endsAt });
  }

  #live(key: string): { value: Value; endsAt: number } | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.endsAt > this.#ledger.now ? entry : undefined;
  }
}

/** A test's own table. */
export class TestTable {
  readonly #ledger: Ledger;
  readonly #shelf: Shelf<string>;

  constructor(ledger: Ledger, seed: Readonly<Record<string, Json>> = {}) {
    this.#ledger = ledger;
    this.#shelf = new Shelf(ledger);
    for (const [key, value] of Object.entries(seed)) this.#shelf.set(key, JSON.stringify(value));
  }

  get(key: string): string | undefined {
    return this.#shelf.get(key);
  }

  open(): TableSession {
    return new TableSession({
      keyOf: (name) => name,
      read: async (key) => ({ key, json: this.get(key), version: '', base: '', folds: [] }),
    });
  }

  commit(session: TableSession): void {
    for (const write of session.changes(1)?.writes ?? []) {
      const json = 'json' in write ? write.json : String(write.total);
      this.#ledger.spend('bytes', write.key.length + (json?.length ?? 0));
      this.#shelf.set(write.key, json, write.ttlMs ?? ('json' in write ? undefined : 'keep'));
    }
  }
}

/** One node's memory in a test. What it writes is kept only by `commit`. */
export class TestMemory {
  /** When each group of held messages is due, by the name of its head. */
  readonly alarms = new Map<string, number>();
  readonly #ledger: Ledger;
  readonly #shelf: Shelf<string>;
  readonly #pending = new Map<string, Change>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
    this.#shelf = new Shelf(ledger);
  }

  async read(names: readonly string[]): Promise<(Json | undefined)[]> {
    return names.map((name) => {
      if (this.#pending.has(name)) return this.#pending.get(name)?.value;
      const stored = this.#shelf.get(name);
      return stored === undefined ? undefined : JSON.parse(stored);
    });
  }

  write(_index: number, name: string, change: Change): void {
    const alarmMs = change.value === undefined ? undefined : (change.alarmMs ?? this.#pending.get(name)?.alarmMs);
    this.#pending.set(name, { ...change, alarmMs });
  }

  commit(): void {
    for (const [name, { value, ttlMs, alarmMs }] of this.#pending) {
      const json = JSON.stringify(value) as string | undefined;
      this.#ledger.spend('bytes', json?.length ?? 0);
      this.#shelf.set(name, json, ttlMs);
      if (json === undefined) this.alarms.delete(name);
      else if (alarmMs !== undefined) this.alarms.set(name, this.#ledger.now + alarmMs);
    }
    this.discard();
  }

  discard(): void {
    this.#pending.clear();
  }
}
