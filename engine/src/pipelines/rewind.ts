import { logEntry } from '../runtime/workbench.ts';
import { type MemoryChanges, type MemoryWrite, memoryKey, readMemory } from '../store/memory.ts';
import type { Store } from '../store/store.ts';
import type { RunLease } from './lease.ts';
import type { LiveStep } from './pipeline.ts';
import { addLogs, type StepRecord, stepIn } from './record.ts';
import { fieldOf, loadSegment } from './segments.ts';

const READ_AT_ONCE = 1000;
const KEPT = 'What this step polled before is kept, as it cannot be polled again.';

const polls = ({ nodeType }: LiveStep): boolean => nodeType.category === 'source';

/** The entry of a poller's memory that names the last run to have moved it. */
const moverKey = (store: Store, { uid }: LiveStep): string => memoryKey(store, uid, 'run');

/** A step's changes to its memory, and the writes that would take them back. */
export async function withUndo(
  store: Store,
  step: LiveStep,
  runId: string,
  changes: MemoryChanges | undefined,
): Promise<{ memory?: MemoryChanges; undo?: MemoryWrite[] }> {
  if (!changes?.writes.length) return { memory: changes };
  const writes = [...changes.writes, ...(polls(step) ? [{ key: moverKey(store, step), value: runId }] : [])];
  const undo: MemoryWrite[] = [];
  for (let start = 0; start < writes.length; start += READ_AT_ONCE) {
    const part = writes.slice(start, start + READ_AT_ONCE);
    const before = await readMemory(
      store,
      step.uid,
      part.map(({ key }) => key),
    );
    undo.push(...before.map(({ key, value }, index) => ({ key, value, ttlMs: part[index]?.ttlMs })));
  }
  return { memory: { reads: changes.reads, writes }, undo };
}

/** The newest of a step's segments. An `undo` covers those before it that have none, so they must go with it. */
async function newestPart(
  { scope, run }: RunLease,
  { uid, segments }: StepRecord,
): Promise<{ fields: string[]; sent: number; undo?: readonly MemoryWrite[] }> {
  const last = fieldOf(uid, segments - 1);
  const { items, undo } = await loadSegment(scope, run.id, last);
  const part = { fields: [last], sent: items.length, undo };
  for (let nth = segments - 2; undo && nth >= 0; nth--) {
    const earlier = await loadSegment(scope, run.id, fieldOf(uid, nth));
    if (earlier.undo) break;
    part.fields.push(fieldOf(uid, nth));
    part.sent += earlier.items.length;
  }
  return part;
}

/**
 * Takes back the segments of a step that is to run again, newest first, and with them what it remembered, so that a
 * poller reads the same rows. One that has acted outside, or that a later run has moved on, keeps what it polled.
 */
export async function rewind(lease: RunLease, step: LiveStep, signal: AbortSignal): Promise<void> {
  const { scope } = lease;
  const { name, uid } = step;
  for (let record = stepIn(lease.run, name); record.stale; record = stepIn(lease.run, name)) {
    const reads = polls(step) ? await readMemory(scope.store, uid, [moverKey(scope.store, step)]) : [];
    const mover = reads[0]?.value;
    if (polls(step) && (record.hadEffect || (mover !== undefined && mover !== lease.run.id))) {
      await lease.change((run) => {
        signal.throwIfAborted();
        stepIn(run, name).stale = false;
        addLogs(stepIn(run, name), [logEntry(scope, 'info', KEPT)]);
      });
      return;
    }
    const { fields, sent, undo = [] } = await newestPart(lease, record);
    // A poller with no mover has had its cursor reset since, and that stands.
    const writes = polls(step) && mover === undefined ? [] : undo;
    await lease.change(
      (run) => {
        signal.throwIfAborted();
        const own = stepIn(run, name);
        own.sent -= sent;
        own.segments -= fields.length;
        own.stale = own.segments > 0;
      },
      { drop: fields, keeper: uid, memory: { reads, writes } },
    );
  }
}
