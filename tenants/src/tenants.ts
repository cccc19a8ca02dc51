import {
  isName,
  MillraceError,
  NAME_RULE,
  type Page,
  type PageRequest,
  type Tenant,
  type TenantDirectory,
} from '@millrace/engine';
import type { Redis } from 'ioredis';
import type { Grant, Principal } from './access.ts';
import { parseRules } from './egress/guard.ts';
import { hashOf, idIn, type KeySummary, newId, newKey, sameHash, summaryOf } from './keys.ts';
import { LookupCache } from './lookup-cache.ts';
import { MasterKey } from './master-key.ts';
import { Sessions } from './sessions.ts';
import { Settings } from './settings/settings.ts';
import { Snapshots } from './snapshots.ts';
import type { KeyRecord, TenantRecord } from './store/records.ts';
import { Store } from './store/store.ts';
import type { LoadedTenant, Suppliers } from './suppliers.ts';

/** How long another server may go on honouring a revoked key. */
const CACHE_MS = 500;

export interface TenantsOptions {
  /** Connected already. It stays the caller's to close. */
  redis: Redis;
  /** 32 bytes, in Base64. */
  masterKey: string;
  adminKey: string;
  /** Ranges that tenants may reach besides public addresses, in CIDR form. */
  allowEgress: readonly string[];
  /** The server's own folders, which no grant may overlap. */
  reservedFolders?: readonly string[];
}

export interface TenantSummary {
  readonly name: string;
  readonly createdAt: string;
}

type TenantId = Pick<Tenant, 'id'>;

/** The tenants of one Redis, and their keys. It checks no one's rights: ask `may` and `mayGrant` first. */
export class Tenants implements TenantDirectory {
  readonly sessions: Sessions;
  readonly settings: Settings;
  readonly #store: Store;
  readonly #master: MasterKey;
  readonly #adminHash: string;
  readonly #snapshots: Snapshots;
  readonly #suppliers: Suppliers = {
    secret: () => (reference) => Promise.reject(new Error(`There is no secret "${reference}".`)),
    library: async () => ({ revision: '', config: {}, functions: new Map() }),
    linked: async () => false,
  };
  readonly #ids = new LookupCache<string>(CACHE_MS, (name) => this.#store.tenantId(name));
  readonly #keys = new LookupCache<KeyRecord>(CACHE_MS, (id) => this.#store.key(id));

  private constructor({ redis, masterKey, adminKey, allowEgress, reservedFolders = [] }: TenantsOptions) {
    if (!/^[ -~]+$/.test(adminKey.trim())) {
      throw new MillraceError(
        'BAD_ADMIN_KEY',
        'The admin key is empty, or has characters other than printable ASCII.',
        {
          fix: 'Set MILLRACE_ADMIN_KEY to the output of `openssl rand -hex 32`, or unset it to have one made.',
        },
      );
    }
    this.#store = new Store(redis);
    this.#master = new MasterKey(masterKey);
    this.#adminHash = hashOf(adminKey.trim());
    this.#snapshots = new Snapshots({
      redis,
      store: this.#store,
      master: this.#master,
      defaultRules: parseRules({ allow: allowEgress }, '--allow-egress'),
      suppliers: this.#suppliers,
    });
    this.settings = new Settings(this.#store, reservedFolders, (id) => this.touch(id));
    this.sessions = new Sessions(this.#store, {
      adminHash: this.#adminHash,
      key: async (id) => this.#holderOf(await this.#keys.get(id)),
    });
  }

  static async open(options: TenantsOptions): Promise<Tenants> {
    const tenants = new Tenants(options);
    await tenants.#master.claim(tenants.#store);
    return tenants;
  }

  /** Makes a tenant and its first key, which has the owner role. */
  async create(name: string): Promise<{ tenant: LoadedTenant; key: string }> {
    if (!isName(name)) {
      throw new MillraceError('BAD_NAME', `${JSON.stringify(name.slice(0, 100))} cannot be a tenant's name.`, {
        fix: NAME_RULE,
      });
    }
    const id = newId();
    const { key, record: owner } = newKey(id, { role: 'owner' });
    const wrappedKey = this.#master.newWrappedKey(id);
    const record: TenantRecord = { format: 1, id, name, wrappedKey, createdAt: owner.createdAt };
    const tenant = await this.#snapshots.revive(record);
    if (!(await this.#store.addTenant(record, owner))) {
      throw new MillraceError('TENANT_EXISTS', `There is already a tenant named "${name}".`, {
        kind: 'conflict',
        fix: 'Choose another name, or make a new key for that tenant with the admin key.',
      });
    }
    // No read from here on: were one to fail, the only copy of the key would be lost.
    return { tenant, key };
  }

  ids(): Promise<string[]> {
    return this.#store.tenantIds();
  }

  byId(id: string): Promise<LoadedTenant | undefined> {
    return this.#snapshots.get(id);
  }

  /** Has every server load the tenant anew: this one before it returns, the others within half a second. */
  async touch(id: string): Promise<void> {
    await this.#store.touchTenant(id).finally(() => this.recheck(id));
  }

  recheck(id: string): void {
    this.#snapshots.recheck(id);
  }

  async linked(sender: Tenant, receiver: string): Promise<LoadedTenant | undefined> {
    const [from, to] = await Promise.all([this.byId(sender.id), this.byName(receiver)]);
    return from && to && (await this.#suppliers.linked(from, to)) ? to : undefined;
  }

  async byName(name: string): Promise<LoadedTenant | undefined> {
    const id = await this.#ids.get(name);
    return id === undefined ? undefined : this.byId(id);
  }

  /** In order of name. */
  async list(page: PageRequest = {}): Promise<Page<TenantSummary>> {
    const { items, next } = await this.#store.tenants(page);
    return { items: items.map(({ name, createdAt }) => ({ name, createdAt })), next };
  }

  /** Only its hash is stored, so this is the one time that `key` can be seen. */
  async createKey(tenant: TenantId, grant: Grant): Promise<{ id: string; key: string }> {
    const { key, record } = newKey(tenant.id, grant);
    await this.#store.addKey(record);
    return { id: record.id, key };
  }

  async listKeys(tenant: TenantId, page: PageRequest = {}): Promise<Page<KeySummary>> {
    const { items, next } = await this.#store.keys(tenant.id, page);
    return { items: items.map(summaryOf), next };
  }

  /** Refuses with `not-found` unless the key is this tenant's. */
  async getKey(tenant: TenantId, id: string): Promise<KeySummary> {
    const record = await this.#store.key(id);
    if (record?.tenantId === tenant.id) return summaryOf(record);
    throw new MillraceError('KEY_NOT_FOUND', 'This tenant has no key with that id.', {
      kind: 'not-found',
      fix: "List the tenant's keys to see their ids. A revoked key is no longer listed.",
    });
  }

  /** Refuses with `not-found` unless the key is this tenant's. */
  async revokeKey(tenant: TenantId, id: string): Promise<void> {
    await this.getKey(tenant, id);
    await this.#store.removeKey(tenant.id, id).finally(() => this.#keys.forget(id));
  }

  /** `bearer` is the key alone, without the word "Bearer". */
  async authenticate(bearer: string): Promise<Principal | undefined> {
    const hash = hashOf(bearer);
    if (sameHash(hash, this.#adminHash)) return { kind: 'operator' };
    const id = idIn(bearer);
    const record = id === undefined ? undefined : await this.#keys.get(id);
    return record && sameHash(hash, record.hash) ? this.#holderOf(record) : undefined;
  }

  /** Ends the tenants' outbound connections. */
  async close(): Promise<void> {
    await this.#snapshots.close();
  }

  async #holderOf(record: KeyRecord | undefined): Promise<Principal | undefined> {
    if (!record) return undefined;
    const tenant = await this.byId(record.tenantId);
    return tenant && { kind: 'key', id: record.id, tenant, grant: record.grant };
  }
}
