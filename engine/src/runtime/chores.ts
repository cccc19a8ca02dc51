import { driveRun } from '../pipelines/drive.ts';
import type { Scope } from '../scope.ts';
import { stepBulk } from '../store/bulk.ts';
import { clearSome, LITTER, type Litter } from '../store/due.ts';
import { Redeployed } from '../store/store.ts';
import { ringAlarms } from './alarms.ts';
import { relayEvents } from './relay.ts';
import { describeNetwork, sampleNetwork } from './sampler.ts';
import { sendDueTicks } from './ticker.ts';

type Chore = (scope: Scope, id: string) => Promise<void>;

async function deleteBulkFile({ store, files }: Scope, id: string): Promise<void> {
  if (!(await stepBulk(store, 'doom', [id]))) return;
  await files.delete(id);
  await stepBulk(store, 'forget', [id]);
}

const clear =
  (kind: Litter): Chore =>
  async ({ store }, id) => {
    while (!(await clearSome(store, kind, id)));
  };

const CHORES = new Map<string, Chore>([
  ['tick', sendDueTicks],
  ['alarm', ringAlarms],
  ['relay', relayEvents],
  ['sample', sampleNetwork],
  ['describe', describeNetwork],
  ['run', driveRun],
  ['bulk', deleteBulkFile],
  ...LITTER.map((kind): [string, Chore] => [kind, clear(kind)]),
]);

/** Due work that is on no lane. It is safe to repeat, so any number of processes may take it up. */
export async function doChore(scope: Scope, kind: string, id: string): Promise<void> {
  try {
    await CHORES.get(kind)?.(scope, id);
  } catch (error) {
    if (!(error instanceof Redeployed)) throw error;
    await doChore(scope, kind, id);
  }
}
