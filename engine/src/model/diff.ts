import { childPath, isRecord, valueAt } from './path.ts';
import type { Change, Json, NetworkFile } from './wire.ts';

/** The things of one kind in a network, by what identifies them across versions. */
type Parts = Map<string, { name: string; fields: object }>;

const isEqual = (before: unknown, after: unknown): boolean =>
  Array.isArray(before) && Array.isArray(after)
    ? before.length === after.length && before.every((item, index) => isEqual(item, after[index]))
    : before === after || (isRecord(before) && isRecord(after) && changedFields(before, after, '').length === 0);

/** Maps are compared field by field, in any order, and lists as a whole. */
const changedFields = (before: object, after: object, parent: string): Change['fields'] =>
  [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
    const [was, is] = [valueAt(before, [key]), valueAt(after, [key])];
    const path = childPath(parent, key);
    if (isRecord(was) && isRecord(is)) return changedFields(was, is, path);
    if (isEqual(was, is)) return [];
    return { path, ...(was !== undefined && { before: was as Json }), ...(is !== undefined && { after: is as Json }) };
  });

const settingsOf = ({ nodes: _nodes, edges: _edges, ...fields }: NetworkFile): Parts =>
  new Map([['', { name: fields.name ?? '', fields }]]);

const nodesOf = ({ nodes }: NetworkFile): Parts =>
  new Map(Object.entries(nodes).map(([name, { id = name, ...fields }]) => [id, { name, fields }]));

const edgesOf = ({ nodes, edges = [] }: NetworkFile): Parts =>
  new Map(
    edges.map(({ from, to, ...fields }) => [
      JSON.stringify([nodes[from]?.id ?? from, nodes[to]?.id ?? to]),
      { name: `${from} → ${to}`, fields },
    ]),
  );

const changesOf = (subject: Change['subject'], before: Parts, after: Parts): Change[] =>
  [...new Set([...before.keys(), ...after.keys()])].flatMap((id): Change[] => {
    const [was, is] = [before.get(id), after.get(id)];
    const name = (is ?? was)?.name ?? '';
    const fields = changedFields(was?.fields ?? {}, is?.fields ?? {}, '');
    if (!was || !is) return [{ subject, name, change: is ? 'added' : 'removed', fields }];
    if (subject === 'node' && was.name !== name) fields.unshift({ path: 'name', before: was.name, after: name });
    return fields.length > 0 ? [{ subject, name, change: 'changed', fields }] : [];
  });

/** What differs, as written. Nodes follow their id and edges their nodes, so a rename is one change to `name`. */
export const diffNetworks = (before: NetworkFile, after: NetworkFile): Change[] => [
  ...changesOf('network', settingsOf(before), settingsOf(after)),
  ...changesOf('node', nodesOf(before), nodesOf(after)),
  ...changesOf('edge', edgesOf(before), edgesOf(after)),
];
