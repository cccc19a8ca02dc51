import type { TenantApi } from '../api.ts';
import { examineType } from '../library/examine.ts';
import { pausingState } from '../machines/pausing.ts';
import type { NetworkSummary } from '../model/wire.ts';
import { noSuch } from '../networks/errors.ts';
import { isoTime } from '../networks/status.ts';
import type { Scope } from '../scope.ts';
import { bulkIsKept } from '../store/bulk.ts';
import { announce } from '../store/events.ts';
import { networkNames, readHead, readVersion } from '../store/networks.ts';
import { readUsed } from '../store/usage.ts';
import { networkApi } from './network.ts';
import { limitOf } from './paging.ts';

/** Empty if the network has just been removed. */
async function summaryOf({ store }: Scope, name: string): Promise<NetworkSummary[]> {
  const head = await readHead(store, name);
  const record = head && (await readVersion(store, head.uid, head.version));
  if (!head || !record) return [];
  const { file, deployedAt } = record;
  return [
    {
      name,
      description: file.description,
      version: head.version,
      state: pausingState(head.state),
      deployedAt: isoTime(deployedAt),
    },
  ];
}

export const tenantApi = (scope: Scope): TenantApi => ({
  async networks(page) {
    const limit = limitOf(page);
    const names = await networkNames(scope.store, page.cursor, limit + 1);
    const items = await Promise.all(names.slice(0, limit).map((name) => summaryOf(scope, name)));
    return { items: items.flat(), next: (names.length > limit && names[limit - 1]) || null };
  },
  network: (name) => networkApi(scope, name),
  async usage() {
    const { quota, suspended = false } = scope.store.tenant;
    return { used: await readUsed(scope.store), quota, suspended };
  },
  turn: () => scope.turn(),
  announce: (type, data) => announce(scope.store, { type, data }),
  examineType: (name, definition, body) => examineType(scope, name, definition, body),
  async bulk(id) {
    const bytes = (await bulkIsKept(scope.store, id)) ? await scope.files.bytes(id) : undefined;
    if (bytes === undefined) throw noSuch('bulk file', id);
    return { bytes, read: (range) => scope.files.read(id, range) };
  },
});
