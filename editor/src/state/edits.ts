/** Pure edits of a network file. Each keeps the identity of what it leaves alone, so views can compare by reference. */
import type { EdgeFile, NetworkFile, NodeFile } from '@millrace/engine/wire';
import { renameInTests } from './rename-in-tests.ts';

export type FieldPath = readonly (string | number)[];
export type Ends = Pick<EdgeFile, 'from' | 'to'>;
export type Position = { x: number; y: number };
/** Gives the JSON Schema of a node type, in which `format: node` marks the fields that name other nodes. */
export type SchemaOf = (type: string) => unknown;

type Fields = Record<string, unknown>;
const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const own = (value: unknown, key: string | number): unknown =>
  isFields(value) && Object.hasOwn(value, key) ? value[key] : undefined;

/** No name holds a ">", so this is unique. */
export const edgeKey = ({ from, to }: Ends): string => `${from}>${to}`;
export const nodeOf = (file: NetworkFile, name: string): NodeFile | undefined =>
  own(file.nodes, name) as NodeFile | undefined;
export const edgeOf = (file: NetworkFile, ends: Ends): EdgeFile | undefined =>
  file.edges?.find(({ from, to }) => from === ends.from && to === ends.to);

/** Sets the value at `path`, making what leads to it. `undefined` removes the field or item. */
export function setIn<Root>(root: Root, [key, ...rest]: FieldPath, value: unknown): Root {
  if (key === undefined) return value as Root;
  const child = setIn(own(root, key), rest, value);
  if (child === own(root, key)) return root;
  if (typeof key === 'number') {
    const items: unknown[] = Array.isArray(root) ? root : [];
    return (child === undefined ? items.toSpliced(key, 1) : items.toSpliced(key, 1, child)) as Root;
  }
  const fields: Fields = { ...root, [key]: child };
  if (child === undefined) delete fields[key];
  return fields as Root;
}

export const setNodeField = (file: NetworkFile, name: string, path: FieldPath, value: unknown): NetworkFile =>
  nodeOf(file, name) ? setIn(file, ['nodes', name, ...path], value) : file;

export function setEdgeField(file: NetworkFile, ends: Ends, path: FieldPath, value: unknown): NetworkFile {
  const index = file.edges?.findIndex((edge) => edgeKey(edge) === edgeKey(ends)) ?? -1;
  return index < 0 ? file : setIn(file, ['edges', index, ...path], value);
}

/** `wanted`, or else `wanted-2` and so on: one that is no node's name or id. */
export function freeName(file: NetworkFile, wanted: string): string {
  const taken = new Set(Object.entries(file.nodes).flatMap(([name, { id }]) => [name, id]));
  const stem = wanted.replace(/-\d+$/, '').slice(0, 58);
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;
  return name;
}

/** Take `name` from `freeName`: an existing node is never replaced. */
export const addNode = (file: NetworkFile, name: string, node: NodeFile): NetworkFile =>
  nodeOf(file, name) ? file : setIn(file, ['nodes', name], node);

export const moveNodes = (file: NetworkFile, positions: Record<string, Position>): NetworkFile =>
  Object.entries(positions).reduce(
    (moved, [name, { x, y }]) =>
      setNodeField(setNodeField(moved, name, ['position', 'x'], Math.round(x)), name, ['position', 'y'], Math.round(y)),
    file,
  );

/** Maps each node name within `value`. A name that maps to `undefined` is dropped. */
function retarget(value: unknown, schema: unknown, map: (name: string) => string | undefined): unknown {
  if (!isFields(schema)) return value;
  if ((schema.format === 'node' || schema.format === 'source-node') && typeof value === 'string') return map(value);
  const branches = [schema.anyOf, schema.oneOf, schema.allOf].flat();
  const result = branches.reduce((each, branch) => retarget(each, branch, map), value);
  if (!isFields(result)) return result;
  const isList = Array.isArray(result);
  return Object.entries(result).reduceRight((parent, [key, child]) => {
    const childSchema = isList ? schema.items : (own(schema.properties, key) ?? schema.additionalProperties);
    return setIn(parent, [isList ? Number(key) : key], retarget(child, childSchema, map));
  }, result);
}

/** Makes one node's fields, such as a router's routes, follow a change of its targets' names. */
export const retargetNode = (node: NodeFile, schemaOf: SchemaOf, map: (name: string) => string | undefined): NodeFile =>
  retarget(node, schemaOf(node.type), map) as NodeFile;

export const connect = (file: NetworkFile, edge: EdgeFile): NetworkFile =>
  edgeOf(file, edge) ? file : { ...file, edges: [...(file.edges ?? []), edge] };

/** Removes the edge, and its target from the source's routes. */
export function disconnect(file: NetworkFile, ends: Ends, schemaOf: SchemaOf): NetworkFile {
  const edge = edgeOf(file, ends);
  if (!edge) return file;
  const source = nodeOf(file, ends.from);
  const rest = { ...file, edges: file.edges?.filter((each) => each !== edge) };
  return setIn(
    rest,
    ['nodes', ends.from],
    source && retargetNode(source, schemaOf, (name) => (name === ends.to ? undefined : name)),
  );
}

export function removeNode(file: NetworkFile, name: string, schemaOf: SchemaOf): NetworkFile {
  const touching = (file.edges ?? []).filter(({ from, to }) => from === name || to === name);
  return setIn(
    touching.reduce((rest, edge) => disconnect(rest, edge, schemaOf), file),
    ['nodes', name],
    undefined,
  );
}

/** The node keeps its id, and so its backlog and state. Edges, routes and tests follow. A taken name changes nothing. */
export function renameNode(file: NetworkFile, before: string, after: string, schemaOf: SchemaOf): NetworkFile {
  const renamed = nodeOf(file, before);
  if (!renamed || nodeOf(file, after)) return file;
  const map = (name: string): string => (name === before ? after : name);
  const id = renamed.id ?? before;
  const nodes = Object.entries(file.nodes).map(([name, node]) => [
    map(name),
    retargetNode(name === before ? setIn(node, ['id'], id === after ? undefined : id) : node, schemaOf, map),
  ]);
  const edges = file.edges?.map((edge) => setIn(setIn(edge, ['from'], map(edge.from)), ['to'], map(edge.to)));
  const tests = renameInTests(file.tests, before, after);
  return { ...file, nodes: Object.fromEntries(nodes), ...(edges && { edges }), ...(tests && { tests }) };
}
