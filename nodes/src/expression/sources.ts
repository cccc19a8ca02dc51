import type { ASTNode } from '@marcbachmann/cel-js';
import { childrenOf, macroOf } from './syntax.ts';

/** The steps from a variable, such as `body`, to a field. `*` stands for any item or field. */
export type Source = readonly string[];

/** A value is the fields that it `is`, which can be followed further, and was worked out from those that it `used`. */
interface Origin {
  readonly is: readonly Source[];
  readonly used: readonly Source[];
}

const distinct = (sources: readonly Source[]): Source[] => [
  ...new Map(sources.map((source) => [JSON.stringify(source), source])).values(),
];

const workedOut = (...origins: Origin[]): Origin => ({
  is: [],
  used: distinct(origins.flatMap(({ is, used }) => [...is, ...used])),
});

const within = ({ is, used }: Origin, step: string): Origin => ({ is: is.map((source) => [...source, step]), used });

function originOf(node: ASTNode, bound: ReadonlyMap<string, Origin>): Origin {
  const inner = (child: ASTNode): Origin => originOf(child, bound);
  if (node.op === 'id') return bound.get(node.args) ?? { is: [[node.args]], used: [] };
  if (node.op === '.' || node.op === '.?') return within(inner(node.args[0]), node.args[1]);
  if (node.op === '[]' || node.op === '[?]') {
    const [parent, key] = node.args;
    const { is, used } = within(inner(parent), key.op === 'value' ? String(key.args) : '*');
    return { is, used: [...used, ...workedOut(inner(key)).used] };
  }
  const macro = macroOf(node);
  if (!macro) return workedOut(...childrenOf(node).map(inner));
  const over = inner(macro.over);
  const inside = new Map(bound).set(macro.variable, macro.name === 'bind' ? over : within(over, '*'));
  const parts = [macro.test ?? [], macro.result ?? []].flat().map((part) => originOf(part, inside));
  const { used } = workedOut(...parts, { is: [], used: over.used });
  if (macro.name === 'filter') return { is: over.is, used };
  const isFollowed = (source: Source): boolean => used.some((other) => source.every((step, at) => other[at] === step));
  return { is: [], used: [...used, ...over.is.filter((source) => !isFollowed(source))] };
}

/** The fields that an expression reads, and whether its value is just that of the one field. */
export function sourcesOf(node: ASTNode): { sources: readonly Source[]; copied: boolean } {
  const origin = originOf(node, new Map());
  return { sources: workedOut(origin).used, copied: origin.is.length === 1 && origin.used.length === 0 };
}
