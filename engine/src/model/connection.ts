import { type NodeType, takesInput } from './node-type.ts';
import type { NodeFile, Problem } from './wire.ts';
import { quoted } from './words.ts';

/** What an edge needs to know about a node type: the type itself, or its description over HTTP. */
export type NodeTraits = NodeType | (Pick<NodeType, 'type' | 'sends' | 'category'> & { readonly inputs: boolean });

export interface EdgeEnd extends Partial<Pick<NodeFile, 'type' | 'sends' | 'receives'>> {
  readonly name: string;
}

/** Why no edge can run between two nodes, if none can. */
export const connectionProblem = (
  from: EdgeEnd,
  to: EdgeEnd,
  traits: ReadonlyMap<string, NodeTraits>,
): Omit<Problem, 'path'> | undefined => {
  const [source, target] = [traits.get(from.type ?? ''), traits.get(to.type ?? '')];
  const fix = 'Remove this edge, or turn it round.';
  if (target && !('inputs' in target ? target.inputs : takesInput(target))) {
    const why = 'schedule' in target ? 'sends on a schedule' : `is a ${target.type}`;
    return { detail: `${quoted(to.name)} ${why}, and receives nothing.`, fix };
  }
  if (source?.category === 'sink')
    return { detail: `${quoted(from.name)} is a ${source.type}, and sends nothing.`, fix };
  const sends = from.sends ?? source?.sends;
  if (sends === undefined || to.receives === undefined || sends === to.receives) return undefined;
  return {
    detail: `${quoted(from.name)} sends ${sends}, but ${quoted(to.name)} receives ${to.receives}.`,
    fix: `Set receives: ${sends} on ${quoted(to.name)}, or put a node that converts between the two.`,
  };
};
