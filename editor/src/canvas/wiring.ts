/** Pure edits that rewire a file, and the reasons to refuse them. */
import { connectionProblem } from '@millrace/engine/model';
import type { NetworkFile } from '@millrace/engine/wire';
import { drawsSteps } from '../state/draft.ts';
import { connect, type Ends, edgeOf, nodeOf, removeNode, retargetNode, setIn } from '../state/edits.ts';
import { nodeType, schemaOf, useNodeTypes } from '../state/node-types.ts';

function leadsTo({ edges = [] }: NetworkFile, start: string, end: string): boolean {
  const reached = new Set([start]);
  for (const name of reached) for (const { from, to } of edges) if (from === name) reached.add(to);
  return reached.has(end);
}

/** Why this wire cannot be drawn, if it cannot. */
export function refusal(file: NetworkFile, { from, to }: Ends): string | undefined {
  const [source, target] = [nodeOf(file, from), nodeOf(file, to)];
  if (!source || !target) return 'A wire joins two nodes.';
  if (edgeOf(file, { from, to })) return `A wire already runs from "${from}" to "${to}".`;
  if (drawsSteps() && leadsTo(file, to, from)) return `"${to}" would wait for itself. Steps cannot form a cycle.`;
  // To depend on a sink is only to wait for it.
  if (nodeType(source.type)?.outputs === false) return drawsSteps() ? undefined : `"${from}" sends nothing.`;
  if (nodeType(target.type)?.inputs === false) return `"${to}" receives nothing.`;
  const traits = new Map(useNodeTypes.getState().types.map((each) => [each.type, each]));
  const problem = connectionProblem({ ...source, name: from }, { ...target, name: to }, traits);
  return problem && `${problem.detail} ${problem.fix}`;
}

/** Points a wire at another node. It keeps its settings, and its source's routes follow. */
function redirect(file: NetworkFile, ends: Ends, to: string): NetworkFile {
  const [edge, source] = [edgeOf(file, ends), nodeOf(file, ends.from)];
  if (!edge || !source) return file;
  const edges = file.edges?.map((each) => (each === edge ? { ...edge, to } : each));
  return setIn(
    { ...file, edges },
    ['nodes', ends.from],
    retargetNode(source, schemaOf, (name) => (name === ends.to ? to : name)),
  );
}

export const spliceRefusal = (file: NetworkFile, name: string, { from, to }: Ends): string | undefined =>
  refusal(file, { from, to: name }) ?? refusal(file, { from: name, to });

export const splice = (file: NetworkFile, name: string, ends: Ends): NetworkFile =>
  connect(redirect(file, ends, name), { from: name, to: ends.to });

/** Removes a node. If it had one way out, the wires into it carry on to there, where they may. */
export function removeAndRejoin(file: NetworkFile, name: string): NetworkFile {
  const edges = file.edges ?? [];
  const [exit, ...others] = edges.filter(({ from, to }) => from === name && to !== name);
  let rejoined = file;
  if (exit && others.length === 0) {
    for (const { from, to } of edges) {
      if (to === name && from !== name && from !== exit.to && !refusal(rejoined, { from, to: exit.to }))
        rejoined = redirect(rejoined, { from, to }, exit.to);
    }
  }
  return removeNode(rejoined, name, schemaOf);
}
