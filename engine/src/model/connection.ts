import type { NodeFile, Problem } from './wire.ts';
import { quoted } from './words.ts';

/** What an edge needs to know about a node type. A `NodeType` is one, and so is its description over HTTP. */
export interface NodeTraits {
  readonly sends?: string;
  /** Truthy for a type that sends on a clock. */
  readonly schedule?: unknown;
}

export interface EdgeEnd extends Partial<Pick<NodeFile, 'type' | 'sends' | 'receives'>> {
  readonly name: string;
}

/** Why no edge can run between two nodes, if none can. */
export const connectionProblem = (
  from: EdgeEnd,
  to: EdgeEnd,
  traits: ReadonlyMap<string, NodeTraits>,
): Omit<Problem, 'path'> | undefined => {
  if (traits.get(to.type ?? '')?.schedule) {
    return {
      detail: `${quoted(to.name)} sends on a schedule, and receives nothing.`,
      fix: 'Remove this edge, or turn it round.',
    };
  }
  const sends = from.sends ?? traits.get(from.type ?? '')?.sends;
  if (sends === undefined || to.receives === undefined || sends === to.receives) return undefined;
  return {
    detail: `${quoted(from.name)} sends ${sends}, but ${quoted(to.name)} receives ${to.receives}.`,
    fix: `Set receives: ${sends} on ${quoted(to.name)}, or put a node that converts between the two.`,
  };
};
