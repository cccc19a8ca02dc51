import { setup } from 'xstate';
import type { StepState } from '../model/wire.ts';
import { step } from './step.ts';

/**
 * `stopped`: it gave way, to a pause or to a server that stops. `revived`: its run was resumed. Which of `faulted`,
 * `deferred` and `exhausted` follows a failure is the lane machine's decision.
 */
export type StepEvent = 'started' | 'stopped' | 'faulted' | 'deferred' | 'exhausted' | 'completed' | 'revived';

const ready = { started: 'running', deferred: 'waiting', exhausted: 'failed', revived: 'pending' } as const;

const machine = setup({ types: { events: {} as { type: StepEvent } } }).createMachine({
  id: 'step',
  initial: 'pending',
  states: {
    pending: { on: { ...ready, faulted: 'retrying' } },
    retrying: { on: ready },
    waiting: { on: { ...ready, faulted: 'retrying' } },
    running: {
      on: { stopped: 'pending', faulted: 'retrying', deferred: 'waiting', exhausted: 'failed', completed: 'completed' },
    },
    failed: { on: { revived: 'pending' } },
    completed: {},
    skipped: {},
  },
});

export const nextStepState = (from: StepState, type: StepEvent): StepState =>
  step(machine, { value: from, context: {} }, [{ type }]).snapshot.value;
