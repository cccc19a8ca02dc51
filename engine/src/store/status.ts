import type { LaneSnapshot } from '../machines/lane.ts';
import type { Failure } from '../model/wire.ts';
import type { Counts } from './commit.ts';
import statusLua from './lua/status.lua?raw';
import { type LuaList, listOf, script } from './script.ts';
import type { Guard, Store } from './store.ts';

const statusScript = script(statusLua);

export interface NodeReading extends Counts {
  state?: string;
  breaker?: string;
  lastError?: Failure;
  tickAt?: number;
  held?: number;
  dropped?: number;
}

export interface LaneReading {
  id: string;
  /** False while it waits for an earlier generation of lanes to drain. */
  beingRead: boolean;
  oldestAt: number;
  trouble?: LaneSnapshot;
  notBefore?: number;
}

export interface EdgeReading {
  state?: string;
  depth: number;
  delivered: number;
  deadLetters: number;
  /** Those that hold messages, in the order that they will be read. */
  lanes: LaneReading[];
}

export interface Reading<Node, Edge> {
  now: number;
  state?: string;
  nodes: [Node, NodeReading][];
  edges: [Edge, EdgeReading][];
}

type Sealed<Value, Field extends keyof Value> = Omit<Value, Field> & { [Name in Field]?: string };

interface Reply {
  now: number;
  state?: string;
  nodes: LuaList<Sealed<NodeReading, 'lastError'>>;
  edges: LuaList<Omit<EdgeReading, 'lanes'> & { lanes: LuaList<Sealed<LaneReading, 'trouble'>> }>;
}

type Named = { readonly uid: string };

export async function readStatus<Node extends Named, Edge extends Named>(
  store: Store,
  guard: Guard,
  nodes: readonly Node[],
  edges: readonly Edge[],
): Promise<Reading<Node, Edge>> {
  const request = { guard, nodes: nodes.map(({ uid }) => uid), edges: edges.map(({ uid }) => uid) };
  const { reply } = await store.run<Reply>(statusScript, request);
  const open = <Value>(sealed: string | undefined, context: string): Value | undefined =>
    sealed === undefined ? undefined : store.open<Value>(sealed, context);
  return {
    ...reply,
    nodes: listOf(reply.nodes).map((node, index) => [
      nodes[index] as Node,
      { ...node, lastError: open(node.lastError, 'failure') },
    ]),
    edges: listOf(reply.edges).map((edge, index) => [
      edges[index] as Edge,
      { ...edge, lanes: listOf(edge.lanes).map((lane) => ({ ...lane, trouble: open(lane.trouble, 'trouble') })) },
    ]),
  };
}

export const edgeDepth = async (store: Store, edge: string): Promise<number> =>
  Number(await store.redis.hget(store.key('edge', edge), 'depth'));
