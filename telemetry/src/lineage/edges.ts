import type { LineageEdge, LineageInput } from '@millrace/engine';
import type { Journal } from '../journal/journal.ts';
import { HUB_LIMITS, KEEP_MS } from '../limits.ts';

/** The reports of one run add up. Otherwise the later one stands, with the earlier's fields if it names none. */
function merged(stored: LineageEdge, reported: LineageEdge): LineageEdge {
  const [earlier, later] = reported.timestamp < stored.timestamp ? [reported, stored] : [stored, reported];
  if (later.runId === undefined || later.runId !== earlier.runId)
    return later.fields.length > 0 ? later : { ...later, fields: earlier.fields };
  const fields = new Map(
    [...earlier.fields, ...later.fields].map((field) => [JSON.stringify([field.source, field.destination]), field]),
  );
  return { ...earlier, ...later, fields: [...fields.values()].slice(-HUB_LIMITS.fields) };
}

/**
 * There is one edge for each source, destination, pipeline and stage, so a nightly run does not grow the graph.
 * A walk may also start from `shortNames`.
 */
export async function keepEdge(
  journal: Journal,
  input: LineageInput,
  shortNames?: Pick<LineageEdge, 'source' | 'destination'>,
): Promise<void> {
  const { source, destination, pipeline, stage, fields = [], timestamp = Date.now() } = input;
  const reported = { ...input, fields, timestamp };
  const id = journal.idOf([source, destination, pipeline, stage]);
  const short = Object.entries(shortNames ?? {}).map(([end, name]) => ({ end, name }));
  const indexes = [{}, { source }, { destination }, ...short];
  const entry = { kind: 'lineage', id, keepMs: KEEP_MS.lineage, at: 0, indexes };
  for (;;) {
    const { value, revision } = await journal.read<LineageEdge>('lineage', id);
    if (await journal.write([{ ...entry, value: value ? merged(value, reported) : reported, replaces: revision }]))
      return;
  }
}
