import { type TenantChange, type TenantSettings, tenantDeleted } from '@millrace/engine';
import { parseRules } from '../egress/guard.ts';
import type { TenantRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { changed, grantsOf, quotaOf } from './change.ts';
import { checkFolder } from './folders.ts';

const settingsOf = (record: TenantRecord): TenantSettings => ({
  name: record.name,
  createdAt: record.createdAt,
  suspended: record.suspended ?? false,
  quota: quotaOf(record),
  egress: record.egress ?? null,
  grants: grantsOf(record),
  redis: record.redis?.where ?? null,
});

function found(record: TenantRecord | undefined): TenantRecord {
  if (record) return record;
  throw tenantDeleted();
}

/** What the operator sets for each tenant. */
export class Settings {
  readonly #store: Store;
  readonly #reserved: readonly string[];
  readonly #touch: (id: string) => Promise<void>;

  constructor(store: Store, reservedFolders: readonly string[], touch: (id: string) => Promise<void>) {
    this.#store = store;
    this.#reserved = reservedFolders;
    this.#touch = touch;
  }

  async read(id: string): Promise<TenantSettings> {
    return settingsOf(found(await this.#store.tenant(id)));
  }

  /** All of the change is made, or none of it. */
  async change(id: string, change: TenantChange): Promise<TenantSettings> {
    if (change.egress) parseRules(change.egress);
    for (const folder of change.grants?.folders ?? []) await checkFolder(folder, this.#reserved);
    const record = found(await this.#store.changeTenant(id, (current) => changed(current, change)));
    await this.#touch(id);
    return settingsOf(record);
  }
}
