import { logEntry } from '../runtime/workbench.ts';
import { type MemoryChanges, type MemoryWrite, memoryKey, readMemory } from '../store/memory.ts';
import type { Store } from '../store/store.ts';
import type { RunLease } from './lease.ts';
import type { LiveStep } from './pipeline.ts';
import { addLogs, stepIn } from './record.ts';
import { fieldOf, loadSegment } from './segments.ts';

const READ_AT_ONCE = 1000;
const KEPT = 'What this step polled before is kept, as it cannot be polled again.';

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
  const writes = [...changes.writes, ...(step.nodeType.cursor ? [{ key: moverKey(store, step), value: runId }] : [])];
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

/**
 * Takes back the segments of a step that is to run again, newest first, and with them what it remembered, so that a
 * poller reads the same rows. One that has acted outside, or that a later run has moved on, keeps what it polled.
 */
export async function rewind(lease: RunLease, step: LiveStep): Promise<void> {
  const { scope } = lease;
  const { name, uid, nodeType } = step;
  for (let record = stepIn(lease.run, name); record.stale; record = stepIn(lease.run, name)) {
    const reads = nodeType.cursor ? await readMemory(scope.store, uid, [moverKey(scope.store, step)]) : [];
    const mover = reads[0]?.value;
    if (nodeType.cursor && (record.hadEffect || (mover !== undefined && mover !== lease.run.id))) {
      await lease.change((run) => {
        stepIn(run, name).stale = false;
        addLogs(stepIn(run, name), [logEntry(scope, 'info', KEPT)]);
      });
      return;
    }
    const field = fieldOf(uid, record.segments - 1);
    const { items, undo = [] } = await loadSegment(scope, lease.run.id, field);
    // A poller with no mover has had its cursor reset since, and that stands.
    const writes = nodeType.cursor && mover === undefined ? [] : undo;
    await lease.change(
      (run) => {
        const own = stepIn(run, name);
        own.sent -= items.length;
        own.stale = --own.segments > 0;
      },
      { drop: [field], keeper: uid, memory: { reads, writes } },
    );
  }
}
