import {
  type CheckpointInput,
  type FailureInput,
  MillraceError,
  type Page,
  quoted,
  type Run,
  type RunCopy,
  type RunKey,
  type RunKeyInput,
  type RunQuery,
  type TenantEvent,
  type Transition,
  type TransitionInput,
} from '@millrace/engine';
import { filteredPage, indexesOf } from '../journal/filters.ts';
import type { Entry, Journal } from '../journal/journal.ts';
import { KEEP_MS } from '../limits.ts';
import { moved, newRun, type StoredRun, shownRun, withCheckpoint, withFailure } from './run.ts';

const FILTERING = {
  combined: ['environment', 'dataset', 'pipeline', 'state'],
  single: ['runId'],
  compared: ['partition'],
} as const;

const valuesOf = ({ key, state }: Run): RunKey & { state: string } => ({ ...key, state });

const wholeKey = ({ environment, dataset, pipeline, partition = '', runId }: RunKeyInput): RunKey => ({
  environment,
  dataset,
  pipeline,
  partition,
  runId,
});

const notYours = (): MillraceError =>
  new MillraceError('RUN_IS_MANAGED', 'This is the run of a pipeline node, which only that node reports on.', {
    kind: 'conflict',
    fix: 'Pause, resume, restart or cancel it by its id.',
  });

function eventsOf(before: StoredRun, { id, key, history, changes }: StoredRun): TenantEvent[] {
  const added = history.slice(Math.max(0, history.length - (changes - before.changes)));
  return added.map(({ from, to, reason }) => ({ type: 'state.transition', data: { id, key, from, to, reason } }));
}

/** A tenant's runs. Where a call takes `once`, a later call with the same changes nothing. */
export class Runs {
  readonly #journal: Journal;

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  transition({ key, state, reason, timestamp }: TransitionInput, once?: string): Promise<Transition> {
    return this.change(key, (run) => moved(run, state, reason, timestamp), once);
  }

  checkpoint({ key, timestamp = Date.now(), ...rest }: CheckpointInput, once?: string): Promise<Transition> {
    return this.change(key, (run) => withCheckpoint(run, { ...rest, timestamp }), once);
  }

  failure({ key, timestamp = Date.now(), ...rest }: FailureInput, once?: string): Promise<Transition> {
    return this.change(key, (run) => withFailure(run, { ...rest, timestamp }), once);
  }

  /** In hex, so that no id looks like a flag on a command line. */
  idOf(key: RunKeyInput): string {
    return Buffer.from(this.#journal.idOf(wholeKey(key)), 'base64url').toString('hex');
  }

  /** Takes the engine's word for a run of a pipeline node. */
  async mirror({ key, ...copy }: RunCopy): Promise<void> {
    await this.change(key, (run) => (copy.serial > (run.serial ?? 0) ? { ...run, ...copy } : run));
  }

  /**
   * Stores what `edit` makes of a run, and announces its transitions in the same step. If another change comes first,
   * `edit` is called again with that one's result.
   */
  async change(given: RunKeyInput, edit: (run: StoredRun) => StoredRun, once?: string): Promise<Transition> {
    const journal = this.#journal;
    const key = wholeKey(given);
    const id = this.idOf(key);
    const mark = once && journal.idOf([id, once]);
    for (;;) {
      // The run is read first: a repeat that lands after that either shows its mark or fails the write.
      const { value: stored, revision } = await journal.read<StoredRun>('run', id);
      const taken = mark && (await journal.read<Transition>('taken', mark)).value;
      if (taken) return taken;
      const before = stored ?? newRun(id, key);
      const after = edit(before);
      if (after !== before && before.serial !== undefined && after.serial === before.serial) throw notYours();
      const outcome = { id, from: before.state, to: after.state };
      const entries: Entry[] = mark ? [{ kind: 'taken', id: mark, value: outcome, keepMs: KEEP_MS.taken }] : [];
      if (after !== stored)
        entries.push({
          kind: 'run',
          id,
          value: { ...after, updatedAt: new Date().toISOString() },
          keepMs: KEEP_MS.run,
          at: Date.parse(after.createdAt),
          indexes: indexesOf(FILTERING, valuesOf(after)),
          events: after.quiet ? [] : eventsOf(before, after),
          replaces: revision,
        });
      if (entries.length === 0 || (await journal.write(entries))) return outcome;
    }
  }

  async get(id: string): Promise<StoredRun> {
    const found = /^[\da-f]{18}$/.test(id) && (await this.#journal.read<StoredRun>('run', id)).value;
    if (found) return found;
    throw new MillraceError('RUN_NOT_FOUND', `There is no run ${quoted(id)}.`, {
      kind: 'not-found',
      fix: 'Use the id that a transition gave, not the runId. To find it, list the runs with ?runId=.',
    });
  }

  /** Newest first. */
  async list(query: RunQuery): Promise<Page<Run>> {
    const { items, next } = await filteredPage(
      this.#journal,
      'run',
      FILTERING,
      { ...query, order: 'newest' },
      valuesOf,
    );
    return { items: items.map(shownRun), next };
  }
}
