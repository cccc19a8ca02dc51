import type { EgressRules } from '@millrace/engine';
import type { Redis } from 'ioredis';
import { Egress } from './egress/egress.ts';
import { parseRules, type Rules } from './egress/guard.ts';
import { LookupCache } from './lookup-cache.ts';
import type { MasterKey } from './master-key.ts';
import { grantsOf, quotaOf } from './settings/change.ts';
import type { TenantRecord } from './store/records.ts';
import type { Store } from './store/store.ts';
import type { LoadedTenant, Suppliers, TenantBase } from './suppliers.ts';

/** How long a change can go unseen by a server that missed its hint. */
const CHECK_MS = 500;
/** The same, for a change whose server died before it could call `touch`. */
const RELOAD_MS = 60_000;

interface Sources {
  readonly redis: Redis;
  readonly store: Store;
  readonly master: MasterKey;
  readonly defaultRules: Rules;
  readonly suppliers: Suppliers;
}

/** This process's view of each tenant. A snapshot stays the same object for as long as nothing has changed. */
export class Snapshots {
  readonly #sources: Sources;
  readonly #checked = new LookupCache<LoadedTenant>(CHECK_MS, (id) => this.#load(id));
  readonly #loaded = new Map<string, { tenant: LoadedTenant; revision: string; until: number }>();
  readonly #egresses = new Map<string, Egress>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  get(id: string): Promise<LoadedTenant | undefined> {
    return this.#checked.get(id);
  }

  recheck(id: string): void {
    this.#checked.forget(id);
  }

  /** Makes a snapshot without keeping it. */
  async revive(record: TenantRecord): Promise<LoadedTenant> {
    const { redis, master, suppliers } = this.#sources;
    const { id, name, wrappedKey } = record;
    const egress = this.#egressOf(id, record.egress);
    const base: TenantBase = {
      id,
      name,
      redis,
      cipher: master.unwrap(id, wrappedKey),
      fetch: (request) => egress.fetch(request),
      connect: (target) => egress.connect(target),
      quota: quotaOf(record),
      grants: grantsOf(record),
      suspended: record.suspended ?? false,
    };
    return { ...base, secret: suppliers.secret(base), library: await suppliers.library(base) };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#egresses.values()].map((egress) => egress.close()));
  }

  /** The revision is read first, so a snapshot is never older than the one it is kept under. */
  async #load(id: string): Promise<LoadedTenant | undefined> {
    const { store } = this.#sources;
    const [revision, record] = await Promise.all([store.revision(id), store.tenant(id)]);
    if (!record) return undefined;
    const known = this.#loaded.get(id);
    if (known?.revision === revision && performance.now() < known.until) return known.tenant;
    const tenant = await this.revive(record);
    this.#loaded.set(id, { tenant, revision, until: performance.now() + RELOAD_MS });
    return tenant;
  }

  /** One for all of a tenant's snapshots, so that new rules also bind a node that holds an old one. */
  #egressOf(id: string, own: EgressRules | undefined): Egress {
    const rules = own ? parseRules(own) : this.#sources.defaultRules;
    const egress = this.#egresses.get(id) ?? new Egress(rules);
    this.#egresses.set(id, egress);
    egress.obey(rules);
    return egress;
  }
}
