/** A pipeline's steps as a small network, whose edges are their `dependsOn`, and the way back. */
import { isRecord } from '@millrace/engine/model';
import type { NetworkFile, NodeFile, StepFile } from '@millrace/engine/wire';
import { nodeOf, setNodeField } from './edits.ts';

export const isPipeline = (node?: { type?: string }): boolean => node?.type === 'pipeline';

const writtenSteps = (pipeline?: NodeFile): [string, unknown][] =>
  isPipeline(pipeline) && isRecord(pipeline?.steps) ? Object.entries(pipeline.steps) : [];

/** Those that can be drawn. Any other node has none. */
export const stepsOf = (pipeline?: NodeFile): Record<string, StepFile> =>
  Object.fromEntries(writtenSteps(pipeline).filter((entry): entry is [string, StepFile] => isRecord(entry[1])));

const namesIn = (value: unknown): string[] | undefined =>
  Array.isArray(value) && value.every((each) => typeof each === 'string') ? value : undefined;

/** Views compare nodes by reference, so one step always gives the same node. */
const nodes = new WeakMap<StepFile, NodeFile>();

/** A `dependsOn` that is no list of names stays among the fields, where it can be put right. */
function asNode(step: StepFile): NodeFile {
  const { dependsOn, ...fields } = step;
  const node = nodes.get(step) ?? (namesIn(dependsOn) ? fields : step);
  nodes.set(step, node);
  return node;
}

/** Its fields keep their order, so that a change which is typed and taken back leaves no draft. */
function asStep(node: NodeFile, sources: string[], before?: StepFile): StepFile {
  const had = namesIn(before?.dependsOn);
  const isSame = (had ?? []).length === sources.length && sources.every((name, index) => had?.[index] === name);
  if (before && isSame && asNode(before) === node) return before;
  const dependsOn = isSame ? had : sources.length > 0 ? sources : undefined;
  const step: StepFile = { ...node, ...(dependsOn && { dependsOn }) };
  const kept = Object.entries(before ?? {}).filter(([field]) => Object.hasOwn(step, field));
  return { ...Object.fromEntries(kept), ...step };
}

export function stepsAsNetwork(pipeline?: NodeFile): NetworkFile {
  const steps = Object.entries(stepsOf(pipeline));
  return {
    nodes: Object.fromEntries(steps.map(([name, step]) => [name, asNode(step)])),
    edges: steps.flatMap(([to, { dependsOn }]) => (namesIn(dependsOn) ?? []).map((from) => ({ from, to }))),
  };
}

/** Makes `network` the steps of a pipeline. Steps have no notes, and their wires no settings. */
export function withSteps(file: NetworkFile, pipeline: string, { nodes, edges = [] }: NetworkFile): NetworkFile {
  const before = new Map(Object.entries(stepsOf(nodeOf(file, pipeline))));
  const undrawn = writtenSteps(nodeOf(file, pipeline)).filter(([name]) => !before.has(name));
  const steps = Object.entries(nodes).map(([name, node]) => {
    const sources = edges.filter(({ to }) => to === name).map(({ from }) => from);
    return [name, asStep(node, sources, before.get(name))];
  });
  return setNodeField(file, pipeline, ['steps'], Object.fromEntries([...undrawn, ...steps]));
}
