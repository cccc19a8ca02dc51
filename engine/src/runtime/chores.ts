import type { Scope } from '../scope.ts';
import { stepBulk } from '../store/bulk.ts';
import { clearSome, type Litter } from '../store/due.ts';
import { tick } from './ticker.ts';

async function deleteBulkFile({ store, files }: Scope, id: string): Promise<void> {
  if (!(await stepBulk(store, 'doom', [id]))) return;
  await files.delete(id);
  await stepBulk(store, 'forget', [id]);
}

async function clear({ store }: Scope, kind: Litter, id: string): Promise<void> {
  while (!(await clearSome(store, kind, id)));
}

/** Due work that needs no lease. It is safe to repeat, so any number of processes may take it up. */
export async function doChore(scope: Scope, kind: string, id: string): Promise<void> {
  if (kind === 'tick') await tick(scope, id);
  else if (kind === 'bulk') await deleteBulkFile(scope, id);
  else if (kind === 'drain' || kind === 'letters' || kind === 'expiry') await clear(scope, kind, id);
}
