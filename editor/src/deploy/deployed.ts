import { networkApi, UNDEPLOYED } from '../state/draft.ts';
import type { Base } from '../state/draft-storage.ts';
import { failedWith } from '../state/session.ts';

/** What is running now, which may be newer than the draft's base. */
export async function readDeployed(): Promise<Base> {
  try {
    return await networkApi().read();
  } catch (error) {
    if (failedWith(error, 404)) return UNDEPLOYED;
    throw error;
  }
}
