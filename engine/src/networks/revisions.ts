import { hash } from 'node:crypto';
import type { NetworkFile } from '../model/wire.ts';
import type { NodeRecord } from '../store/networks.ts';
import type { Graph, LiveNode } from './deployment.ts';

const byKey = ([left]: [string, unknown], [right]: [string, unknown]): number => (left < right ? -1 : 1);

const sorted = (_key: string, value: unknown): unknown =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? { fields: Object.entries(value).sort(byKey) }
    : value;

/** The same for values that differ only in the order of their keys. */
export const fingerprint = (value: unknown): string =>
  hash('sha256', JSON.stringify(value, sorted), 'base64url').slice(0, 22);

function recordOf(file: NetworkFile, graph: Graph, node: LiveNode): Omit<NodeRecord, 'since'> {
  const { id, description, position, breaker, ...fields } = file.nodes[node.name] ?? { type: node.type };
  const behaviour = fingerprint(fields);
  const outputs = [...node.outputs.values()].map(({ uid, to, lanes, cycle }) => [
    uid,
    to.name,
    lanes,
    cycle && graph.maxHops,
  ]);
  return { id: node.id, behaviour, revision: fingerprint([behaviour, node.name, outputs.sort()]) };
}

/** A node whose behaviour is as before keeps its `since`, and so its schedule. */
export function nodeRecords(file: NetworkFile, graph: Graph, before: readonly NodeRecord[], now: number): NodeRecord[] {
  const earlier = new Map(before.map((record) => [record.id, record]));
  return [...graph.nodes.values()].map((node) => {
    const record = recordOf(file, graph, node);
    const was = earlier.get(node.id);
    return { ...record, since: was?.behaviour === record.behaviour ? was.since : now };
  });
}
