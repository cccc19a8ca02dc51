import { getPriority, setPriority } from 'node:os';
import { ACTIVITY } from '../protocol.ts';

/** Each notch leaves a thread a third of its weight. */
const STEPS_PER_NOTCH = 5;
const LOWEST = 19;

/** Gives a function that lowers this thread's priority for good, by as many notches as the pool has asked for. */
export function givingWay(activity: Int32Array): () => void {
  // Elsewhere a priority is that of the whole process.
  if (process.platform !== 'linux') return (): void => {};
  let notches = 0;
  return (): void => {
    const asked = Atomics.load(activity, ACTIVITY.giveWay);
    if (asked === notches) return;
    setPriority(Math.min(getPriority() + (asked - notches) * STEPS_PER_NOTCH, LOWEST));
    notches = asked;
  };
}
