import type { EdgeFile, NetworkFile, NodeFile } from '@millrace/engine/wire';

type Fields = Record<string, unknown>;

export interface Merge {
  file: NetworkFile;
  /** Where both sides made different changes. There `file` has mine. */
  collisions: string[];
}

/** Nodes by id and edges by their nodes' ids, so that a rename on one side meets an edit on the other. */
interface Parts {
  network: Omit<NetworkFile, 'nodes' | 'edges'>;
  node: Record<string, { name: string; fields: NodeFile }>;
  edge: Record<string, EdgeFile>;
}

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const own = (value: unknown, key: string): unknown =>
  isFields(value) && Object.hasOwn(value, key) ? value[key] : undefined;
const isSame = (left: unknown, right: unknown): boolean => JSON.stringify(left) === JSON.stringify(right);

function partsOf({ nodes, edges = [], ...network }: NetworkFile): Parts {
  const idOf = (name: string): string => nodes[name]?.id ?? name;
  const linked = edges.map((edge) => ({ ...edge, from: idOf(edge.from), to: idOf(edge.to) }));
  return {
    network,
    node: Object.fromEntries(Object.entries(nodes).map(([name, fields]) => [idOf(name), { name, fields }])),
    edge: Object.fromEntries(linked.map((edge) => [`${edge.from} → ${edge.to}`, edge])),
  };
}

/** Combines two sets of changes to `base`, field by field. A list or a text is one field. */
export function mergeNetworks(base: NetworkFile, mine: NetworkFile, theirs: NetworkFile): Merge {
  const collisions: string[] = [];
  const merge = (was: unknown, my: unknown, their: unknown, path: string[]): unknown => {
    if (isSame(was, their) || isSame(my, their)) return my;
    if (isSame(was, my)) return their;
    const isAddedTwice = was === undefined && path.length === 2;
    if (isFields(my) && isFields(their) && !isAddedTwice) {
      const entries = Object.keys({ ...my, ...their }).map((key) => [
        key,
        merge(own(was, key), own(my, key), own(their, key), [...path, key]),
      ]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
    const [subject, name, ...rest] = path;
    const field = rest.slice(rest[0] === 'fields' ? 1 : 0).join('.');
    collisions.push(`${subject} ${name}${field && `: ${field}`}`);
    return my;
  };
  const { network, node, edge } = merge(partsOf(base), partsOf(mine), partsOf(theirs), []) as Parts;

  const nodes = new Map<string, NodeFile>();
  const names = new Map<string, string>();
  for (const [id, { name, fields }] of Object.entries(node)) {
    // Two different nodes may have been given one name. Both are kept.
    let free = name;
    for (let count = 2; nodes.has(free); count++) free = `${name}-${count}`;
    if (free !== name) collisions.push(`node ${name}: name (the other is now ${free})`);
    nodes.set(free, free === name ? fields : { ...fields, id });
    names.set(id, free);
  }
  const edges = Object.entries(edge).flatMap(([key, each]) => {
    const [from, to] = [names.get(each.from), names.get(each.to)];
    if (from && to) return { ...each, from, to };
    collisions.push(`edge ${key} (left out, as one of its nodes was removed)`);
    return [];
  });
  return { file: { ...network, nodes: Object.fromEntries(nodes), edges }, collisions };
}
