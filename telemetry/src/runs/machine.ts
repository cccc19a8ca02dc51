import { type RunState, step } from '@millrace/engine';
import { setup } from 'xstate';

/** An event is named for the state that it asks for. */
const runMachine = setup({ types: { events: {} as { type: RunState } } }).createMachine({
  id: 'run',
  initial: 'PENDING',
  states: {
    PENDING: { on: { RUNNING: 'RUNNING', FAILED: 'FAILED', CANCELLED: 'CANCELLED' } },
    RUNNING: {
      on: { PAUSED: 'PAUSED', RETRYING: 'RETRYING', COMPLETED: 'COMPLETED', FAILED: 'FAILED', CANCELLED: 'CANCELLED' },
    },
    PAUSED: { on: { RUNNING: 'RUNNING', CANCELLED: 'CANCELLED' } },
    RETRYING: { on: { RUNNING: 'RUNNING', FAILED: 'FAILED', CANCELLED: 'CANCELLED' } },
    FAILED: { on: { RETRYING: 'RETRYING', CANCELLED: 'CANCELLED' } },
    COMPLETED: { type: 'final' },
    CANCELLED: { type: 'final' },
  },
});

const STATES = Object.keys(runMachine.states) as RunState[];

/** The state after asking for `wanted`. It is still `from` if that is forbidden. */
export const stepRun = (from: RunState, wanted: RunState): RunState =>
  step(runMachine, { value: from, context: {} }, [{ type: wanted }]).snapshot.value;

export const nextStates = (from: RunState): RunState[] => STATES.filter((state) => stepRun(from, state) !== from);

/** The fewest states to pass through from one to another, ending with it. Undefined if there is no way. */
export function pathTo(from: RunState, to: RunState): RunState[] | undefined {
  const paths = new Map<RunState, RunState[]>([[from, []]]);
  for (const [state, path] of paths) {
    if (state === to) return path;
    for (const next of nextStates(state)) if (!paths.has(next)) paths.set(next, [...path, next]);
  }
  return undefined;
}
