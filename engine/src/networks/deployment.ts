import { hash } from 'node:crypto';
import type { z } from 'zod';
import { cyclesOf } from '../model/cycles.ts';
import { tracesSchema } from '../model/file-schema.ts';
import type { NetworkEdge, NetworkNode } from '../model/network.ts';
import type { NodeType, NodeTypes } from '../model/node-type.ts';
import { resolveNetwork } from '../model/resolve.ts';
import type { NetworkFile } from '../model/wire.ts';
import { type Pipeline, pipelineOf } from '../pipelines/pipeline.ts';
import { type NodeRecord, stampOf, type VersionRecord } from '../store/networks.ts';
import type { Guard } from '../store/store.ts';
import { Origins } from '../traces/origins.ts';
import { noSuch } from './errors.ts';

/** A depth that has a limit: an edge's own, or that of a whole cycle, which is kept with the cycle's first edge. */
export interface Gate {
  readonly edge: string;
  readonly field: 'depth' | 'cycleDepth';
  readonly limit: number;
}

export interface LiveNode extends NetworkNode {
  readonly uid: string;
  readonly nodeType: NodeType;
  readonly inputs: LiveEdge[];
  /** By the name of their target. */
  readonly outputs: Map<string, LiveEdge>;
  /** For a node that runs steps. */
  pipeline?: Pipeline;
}

export interface LiveEdge extends Omit<NetworkEdge, 'from' | 'to'> {
  readonly uid: string;
  readonly from: LiveNode;
  readonly to: LiveNode;
  /** The cycle that it is part of. */
  cycle?: Gate;
}

export interface Graph {
  readonly maxHops: number;
  readonly traces: z.output<typeof tracesSchema>;
  /** By name. */
  readonly nodes: ReadonlyMap<string, LiveNode>;
  /** By uid. */
  readonly edges: ReadonlyMap<string, LiveEdge>;
}

/** Uids come from the ids in a file, not from names, so that backlogs and state outlast a rename. */
const uidOf = (...parts: string[]): string => hash('sha256', JSON.stringify(parts)).slice(0, 20);

function markCycles(nodes: ReadonlyMap<string, LiveNode>, edges: readonly NetworkEdge[]): void {
  for (const names of cyclesOf([...nodes.keys()], edges)) {
    const members = new Set(names);
    const inner = names.flatMap((name) => nodes.get(name)?.inputs.filter(({ from }) => members.has(from.name)) ?? []);
    const cycle: Gate = {
      edge: inner[0]?.uid ?? '',
      field: 'cycleDepth',
      limit: Math.min(...inner.map(({ maxDepth }) => maxDepth)),
    };
    for (const edge of inner) edge.cycle = cycle;
  }
}

export function graphOf(networkUid: string, file: NetworkFile, nodeTypes: NodeTypes): Graph {
  const network = resolveNetwork(file, nodeTypes);
  const nodes = new Map<string, LiveNode>();
  for (const node of network.nodes) {
    const nodeType = nodeTypes.get(node.type);
    if (nodeType)
      nodes.set(node.name, { ...node, uid: uidOf(networkUid, node.id), nodeType, inputs: [], outputs: new Map() });
  }
  for (const node of nodes.values()) node.pipeline = pipelineOf(node, nodeTypes);
  const edges = new Map<string, LiveEdge>();
  for (const written of network.edges) {
    const [from, to] = [nodes.get(written.from), nodes.get(written.to)];
    if (!from || !to) throw noSuch('node', from ? written.to : written.from, [...nodes.keys()]);
    const edge = { ...written, uid: uidOf(networkUid, from.id, to.id), from, to };
    edges.set(edge.uid, edge);
    from.outputs.set(to.name, edge);
    to.inputs.push(edge);
  }
  markCycles(nodes, network.edges);
  return { maxHops: network.maxHops, traces: tracesSchema.parse(file.traces), nodes, edges };
}

/**
 * What must have room before `node` sends. A message that is inside a cycle already is never held back by that cycle,
 * which is why a full cycle cannot deadlock.
 */
export const gatesOf = (node: LiveNode, cameBy?: LiveEdge): Gate[] =>
  [
    ...new Set(
      [...node.outputs.values()].map(
        (edge): Gate => edge.cycle ?? { edge: edge.uid, field: 'depth', limit: edge.maxDepth },
      ),
    ),
  ].filter((gate) => gate !== cameBy?.cycle);

export const stepsOf = ({ nodes }: Graph): LiveNode[] =>
  [...nodes.values()].flatMap(({ pipeline }) => pipeline?.steps ?? []);

/** One version of a network, ready to run. */
export class Deployment {
  readonly name: string;
  readonly uid: string;
  readonly version: number;
  readonly guard: Guard;
  readonly record: VersionRecord;
  readonly graph: Graph;
  readonly origins: Origins;
  readonly #records: ReadonlyMap<string, NodeRecord>;
  readonly #byUid: ReadonlyMap<string, LiveNode>;

  constructor(
    name: string,
    uid: string,
    version: number,
    record: VersionRecord,
    nodeTypes: NodeTypes,
    tracedOrigin?: () => string,
  ) {
    this.name = name;
    this.uid = uid;
    this.version = version;
    this.guard = { network: name, stamp: stampOf(uid, version) };
    this.record = record;
    this.graph = graphOf(uid, record.file, nodeTypes);
    this.origins = new Origins(this.graph.traces.enabled ? tracedOrigin : undefined);
    this.#records = new Map(record.nodes.map((node) => [node.id, node]));
    this.#byUid = new Map([...this.graph.nodes.values()].map((node) => [node.uid, node]));
  }

  byUid(uid: string): LiveNode | undefined {
    return this.#byUid.get(uid);
  }

  node(name: string): LiveNode {
    const node = this.graph.nodes.get(name);
    if (!node) throw noSuch('node', name, [...this.graph.nodes.keys()]);
    return node;
  }

  edge(from: string, to: string): LiveEdge {
    const { outputs } = this.node(from);
    const edge = outputs.get(to);
    if (!edge)
      throw noSuch(
        'edge',
        `${from} → ${to}`,
        [...outputs.keys()].map((name) => `${from} → ${name}`),
      );
    return edge;
  }

  recordOf({ id, name }: LiveNode): NodeRecord {
    const record = this.#records.get(id);
    if (!record) throw noSuch('node', name, []);
    return record;
  }
}
