import type { Redis } from 'ioredis';
import { MasterKey } from './master-key.ts';
import { Store } from './store/store.ts';

/** Needs no key, so a backup can be taken by someone who may not read it. */
export const tenantIdsIn = (redis: Redis): Promise<string[]> => new Store(redis).tenantIds();

/** Refuses any key but the one that this Redis was first used with. A server must have run on it. */
export async function checkMasterKey(redis: Redis, masterKey: string): Promise<void> {
  await new MasterKey(masterKey).claim(new Store(redis));
}
