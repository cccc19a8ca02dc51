import { getPriority, setPriority } from 'node:os';
import { ACTIVITY } from '../protocol.ts';

/** Five steps leave a thread a third of its weight, so a tenant's three held threads together weigh as one. */
const STEPS = 5;
const LOWEST = 19;

/** Gives a function that lowers this thread's priority for good, once the pool has asked for that. */
export function givingWay(activity: Int32Array): () => void {
  // Elsewhere a priority is that of the whole process.
  let done = process.platform !== 'linux';
  return (): void => {
    if (done || Atomics.load(activity, ACTIVITY.giveWay) === 0) return;
    done = true;
    setPriority(Math.min(getPriority() + STEPS, LOWEST));
  };
}
