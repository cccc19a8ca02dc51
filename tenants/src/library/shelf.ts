import { chooseFrom, type DeployOptions, didYouMean, LIBRARY_LIMITS, MillraceError, quoted } from '@millrace/engine';
import { answer, runScript } from '../commands.ts';
import { type Entry, entriesOf, fieldOf, KEYS, type Kind, type Owner, open, readEntries, seal } from './entries.ts';
import write from './write.lua?raw';

export type Condition = Pick<DeployOptions, 'ifVersion'>;

const NOUNS = { type: 'message type', function: 'function', config: 'config' } as const;

/** Base64 takes four bytes for three. */
const asStored = (bytes: number): number => Math.ceil((bytes * 4) / 3);

const libraryFull = (detail: string): MillraceError =>
  new MillraceError('LIBRARY_FULL', detail, { kind: 'conflict', fix: 'Delete what is no longer used.' });

/** One kind of entry in the tenants' libraries. Only message types keep their earlier versions. */
export class Shelf<Value> {
  readonly #kind: Kind;
  readonly #touch: (id: string) => Promise<void>;

  constructor(kind: Kind, touch: (id: string) => Promise<void>) {
    this.#kind = kind;
    this.#touch = touch;
  }

  /** In order of name. */
  async all(owner: Owner): Promise<[string, Entry<Value>][]> {
    return entriesOf(owner, this.#kind, await readEntries(owner));
  }

  async find(owner: Owner, name: string): Promise<Entry<Value> | undefined> {
    return (await this.#read(owner, name)).entry;
  }

  async get(owner: Owner, name: string): Promise<Entry<Value>> {
    const entry = await this.find(owner, name);
    if (!entry) throw await this.#notFound(owner, name);
    return entry;
  }

  /** Newest first. */
  async versions(owner: Owner, name: string): Promise<Entry<Value>[]> {
    const current = await this.get(owner, name);
    const earlier = await this.earlier(owner, name, LIBRARY_LIMITS.earlierVersions);
    return [current, ...earlier.filter(({ version }) => version < current.version)];
  }

  /** Up to `count` of the versions before the current one, newest first. */
  async earlier(owner: Owner, name: string, count: number): Promise<Entry<Value>[]> {
    const field = fieldOf(this.#kind, name);
    const sealed = await answer(owner.redis.lrange(KEYS.earlier(owner, field), 0, count - 1));
    return sealed.map((text) => open<Value>(owner, field, text));
  }

  /** Storing what is there already makes no new version. */
  put(owner: Owner, name: string, value: Value, condition: Condition): Promise<{ version: number; created: boolean }> {
    return this.revise(owner, name, async () => value, condition);
  }

  /** Stores what `change` makes of the current value. If another write comes first, it is asked again. */
  async revise(
    owner: Owner,
    name: string,
    change: (current?: Value) => Promise<Value>,
    condition: Condition,
  ): Promise<{ version: number; created: boolean }> {
    for (;;) {
      const { sealed, entry } = await this.#read(owner, name);
      this.#checkVersion(entry, condition);
      const value = await change(entry?.value);
      if (entry && JSON.stringify(entry.value) === JSON.stringify(value))
        return { version: entry.version, created: false };
      const version = (entry?.version ?? 0) + 1;
      const next: Entry<Value> = { format: 1, version, updatedAt: new Date().toISOString(), value };
      if (await this.#replace(owner, name, sealed, next)) return { version, created: !entry };
    }
  }

  async remove(owner: Owner, name: string, condition: Condition): Promise<void> {
    for (;;) {
      const { sealed, entry } = await this.#read(owner, name);
      if (!entry) throw await this.#notFound(owner, name);
      this.#checkVersion(entry, condition);
      if (await this.#replace(owner, name, sealed)) return;
    }
  }

  async #read(owner: Owner, name: string): Promise<{ sealed: string; entry?: Entry<Value> }> {
    const field = fieldOf(this.#kind, name);
    const sealed = await answer(owner.redis.hget(KEYS.entries(owner), field));
    return sealed === null ? { sealed: '' } : { sealed, entry: open(owner, field, sealed) };
  }

  /** False if the entry is no longer `was`. */
  async #replace(owner: Owner, name: string, was: string, next?: Entry<Value>): Promise<boolean> {
    const kind = this.#kind;
    const field = fieldOf(kind, name);
    const { entries, bytes, earlierVersions, earlierBytes } = LIBRARY_LIMITS;
    const limits = [entries, asStored(bytes), kind === 'type' ? earlierVersions : 0, asStored(earlierBytes)];
    const keys = [KEYS.entries(owner), KEYS.usage(owner), KEYS.earlier(owner, field)];
    const values = [field, kind, was, next ? seal(owner, field, next) : '', ...limits];
    const outcome = await runScript(owner.redis, write, keys, values);
    if (outcome === 'too-many') throw libraryFull(`A tenant can have ${entries} ${NOUNS[kind]}s.`);
    if (outcome === 'too-large') throw libraryFull(`A tenant's library can hold ${bytes / 2 ** 20} MiB.`);
    // Also after a change by another: it may be this very write, resent after a lost reply.
    await this.#touch(owner.id);
    return outcome === 'written';
  }

  #checkVersion(entry: Entry<Value> | undefined, { ifVersion }: Condition): void {
    if (ifVersion === undefined || (ifVersion === 'any' ? entry : ifVersion === (entry?.version ?? 0))) return;
    const state = entry ? `exists, and is now at version ${entry.version}` : 'does not exist';
    throw new MillraceError('STALE_VERSION', `The ${NOUNS[this.#kind]} ${state}.`, {
      kind: 'stale',
      fix: 'Read it again, and apply your change to that.',
    });
  }

  async #notFound(owner: Owner, name: string): Promise<MillraceError> {
    const names = (await this.all(owner)).map(([known]) => known);
    const noun = NOUNS[this.#kind];
    return new MillraceError(
      `${this.#kind.toUpperCase()}_NOT_FOUND`,
      `The tenant has no ${noun} called ${quoted(name)}.`,
      {
        kind: 'not-found',
        fix: didYouMean(name, names) ? chooseFrom(name, names) : `List its ${noun}s to see their names.`,
      },
    );
  }
}
