import { type FieldLineage, MillraceError } from '@millrace/engine';
import type { Journal } from '../journal/journal.ts';
import { HUB_LIMITS, KEEP_MS } from '../limits.ts';
import { keepEdge } from '../lineage/edges.ts';
import { clipped, fullName, type Named, type OpenLineageEvent } from './event.ts';

interface Ends {
  readonly inputs: readonly Named[];
  readonly outputs: readonly Named[];
}

interface Pair {
  readonly input: Named;
  readonly output: Named;
  readonly fields: FieldLineage[];
}

const AT_ONCE = 50;

function checkPairs(count: number): void {
  if (count <= HUB_LIMITS.lineageEdges) return;
  const detail = `The run joins ${count} pairs of datasets, and the limit is ${HUB_LIMITS.lineageEdges}.`;
  throw new MillraceError('LINEAGE_TOO_LARGE', detail, { kind: 'too-large', fix: 'Report it as several jobs.' });
}

const union = (known: readonly Named[] = [], more: readonly Named[]): Named[] => [
  ...new Map(
    [...known, ...more].map(({ namespace, name }) => [fullName({ namespace, name }), { namespace, name }]),
  ).values(),
];

/** One event of a run may name its inputs, and another its outputs. */
async function endsSoFar(journal: Journal, runId: string, told: Ends): Promise<Ends> {
  const id = journal.idOf(runId);
  for (;;) {
    const { value: known, revision } = await journal.read<Ends>('ends', id);
    const value = { inputs: union(known?.inputs, told.inputs), outputs: union(known?.outputs, told.outputs) };
    checkPairs(Math.max(1, value.inputs.length) * Math.max(1, value.outputs.length));
    if (await journal.write([{ kind: 'ends', id, value, keepMs: KEEP_MS.ends, replaces: revision }])) return value;
  }
}

function pairsOf({ outputs, dataset }: OpenLineageEvent, told: Ends, all: Ends): Pair[] {
  const pairs = new Map<string, Pair>();
  const pair = (input: Named, output: Named): Pair => {
    const key = JSON.stringify([fullName(input), fullName(output)]);
    const found = pairs.get(key) ?? { input, output, fields: [] };
    checkPairs(pairs.set(key, found).size);
    return found;
  };
  for (const input of told.inputs) for (const output of all.outputs) pair(input, output);
  for (const input of all.inputs) for (const output of told.outputs) pair(input, output);
  for (const output of dataset ? [dataset] : (outputs ?? []))
    for (const [destination, column] of Object.entries(output.facets?.columnLineage?.fields ?? {}))
      for (const input of column.inputFields) {
        const steps = input.transformations?.map(({ type, subtype, description }) => description || subtype || type);
        const operation = clipped(steps?.join(', ') || column.transformationDescription || column.transformationType);
        pair(input, output).fields.push({ source: input.field, destination, operation });
      }
  return [...pairs.values()];
}

/** An edge from each input to each output, with the fields of the `columnLineage` facet. */
export async function keepLineage(journal: Journal, event: OpenLineageEvent, timestamp: number): Promise<void> {
  const { run, job, inputs, outputs } = event;
  const told = { inputs: inputs ?? [], outputs: outputs ?? [] };
  const names = told.inputs.length + told.outputs.length > 0;
  const pairs = pairsOf(event, told, run && names ? await endsSoFar(journal, run.runId, told) : told);
  const transformation = clipped(job?.facets?.sql?.query);
  const shared = { pipeline: job?.name, runId: run?.runId, provider: 'openlineage', timestamp };
  const keep = ({ input, output, fields }: Pair): Promise<void> => {
    const ends = { source: fullName(input), destination: fullName(output) };
    const edge = { ...ends, ...shared, ...(transformation && { transformation }) };
    const shortNames = { source: input.name, destination: output.name };
    return keepEdge(journal, { ...edge, fields: fields.slice(0, HUB_LIMITS.fields) }, shortNames);
  };
  while (pairs.length > 0) await Promise.all(pairs.splice(0, AT_ONCE).map(keep));
}
