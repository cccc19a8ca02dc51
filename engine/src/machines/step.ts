import { type AnyStateMachine, type ContextFrom, type EventFromLogic, transition } from 'xstate';

/** What is stored of a machine. Nothing else lives between events, so any process can take the next. */
export interface Snapshot<Value extends string, Context> {
  readonly value: Value;
  readonly context: Context;
}

export interface Step<Stored> {
  readonly snapshot: Stored;
  /** What the machine asks for, by name. The caller stores these effects together with the snapshot. */
  readonly effects: readonly { readonly type: string; readonly params?: unknown }[];
}

/** Sends events to a stored machine. */
export function step<Machine extends AnyStateMachine, Stored extends Snapshot<string, ContextFrom<Machine>>>(
  machine: Machine,
  from: Stored,
  events: readonly EventFromLogic<Machine>[],
): Step<Stored> {
  let state = machine.resolveState(from);
  const effects: Step<Stored>['effects'][number][] = [];
  for (const event of events) {
    const [next, actions] = transition(machine, state as never, event);
    state = next;
    effects.push(...actions);
  }
  return { snapshot: { value: state.value, context: state.context } as Stored, effects };
}
