import type { FieldFlow, NodeLineage } from '../model/lineage.ts';
import type { FieldLineage, LineageInput } from '../model/wire.ts';
import type { Deployment, LiveNode } from './deployment.ts';

/** The ways through a graph can be countless. Past its steps the search ends, and past its work it leaves fields out. */
const MOST_STEPS = 50_000;
const MOST_WORK = 2_000_000;
const MOST_EDGES = 1000;
const MOST_FIELDS = 5000;
const LONGEST_NAME = 1000;
const BY_STRENGTH = ['copy', 'rename', 'compute'] as const;

const WHOLE: FieldFlow = { fields: [], keepsOthers: true, removed: [] };

type Field = FieldFlow['fields'][number];

const isWithin = (inner: string, outer: string): boolean =>
  outer === '' || inner === outer || inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`);

const stronger = (one: Field['operation'], other: Field['operation']): Field['operation'] =>
  BY_STRENGTH.indexOf(one) > BY_STRENGTH.indexOf(other) ? one : other;

/** Whether a field comes through `flow` as it was. */
const outlasts = (path: string, { fields, keepsOthers, removed }: FieldFlow): boolean =>
  keepsOthers &&
  !removed.some((gone) => isWithin(path, gone)) &&
  !fields.some(({ destination }) => isWithin(path, destination));

/** Where the field at `path` in the output of `flow` came from. */
function originsOf(path: string, flow: FieldFlow): Omit<Field, 'destination'>[] {
  const written = flow.fields.flatMap(({ destination, sources, operation }) => {
    if (isWithin(destination, path)) return { sources, operation };
    if (!isWithin(path, destination)) return [];
    const rest = operation === 'compute' ? '' : path.slice(destination.length);
    return { sources: sources.map((source) => (source + rest).replace(/^\./, '')), operation };
  });
  return outlasts(path, flow) ? [...written, { sources: [path], operation: 'copy' }] : written;
}

/** The one flow that does what `first` and then `second` do. */
function composed(first: FieldFlow, second: FieldFlow): FieldFlow {
  const written = second.fields.map(({ destination, sources, operation }): Field => {
    const origins = sources.flatMap((source) => originsOf(source, first));
    return {
      destination,
      sources: [...new Set(origins.flatMap((origin) => origin.sources))],
      operation: origins.map((origin) => origin.operation).reduce(stronger, operation),
    };
  });
  return {
    fields: [...first.fields.filter(({ destination }) => outlasts(destination, second)), ...written],
    keepsOthers: first.keepsOthers && second.keepsOthers,
    removed: [...new Set([...first.removed, ...second.removed])],
  };
}

const sizeOf = ({ fields, removed }: FieldFlow = WHOLE): number =>
  fields.reduce((sum, { sources }) => sum + 1 + sources.length, 1 + removed.length);

const pairsOf = (flow: FieldFlow | undefined): FieldLineage[] =>
  (flow?.fields ?? []).flatMap(({ destination, sources, operation }) =>
    sources.map((source) => ({
      source: source.slice(0, LONGEST_NAME) || '*',
      destination: destination.slice(0, LONGEST_NAME),
      operation,
    })),
  );

/**
 * An edge from each place where data enters a network to each where it leaves. An end that is no connector is named
 * after its node, and an edge between two such is left out unless it has fields to show.
 */
export function lineageOf({ name: network, graph }: Pick<Deployment, 'name' | 'graph'>): LineageInput[] {
  const nodes = [...graph.nodes.values()];
  const told = new Map<LiveNode, NodeLineage>(nodes.map((node) => [node, node.nodeType.lineage?.(node.config) ?? {}]));
  const ownName = (node: LiveNode): string => `millrace://${network}/${node.name}`;
  const edges = new Map<string, { source: string; destination: string; fields: Map<string, FieldLineage> }>();
  let [steps, work] = [MOST_STEPS, MOST_WORK];

  function arrive(start: LiveNode, end: LiveNode, flow: FieldFlow | undefined): void {
    const [reads, writes, pairs] = [told.get(start)?.reads, told.get(end)?.writes, pairsOf(flow)];
    if (reads === undefined && writes === undefined && pairs.length === 0) return;
    const source = (reads ?? ownName(start)).slice(0, LONGEST_NAME);
    const destination = (writes ?? ownName(end)).slice(0, LONGEST_NAME);
    const name = JSON.stringify([source, destination]);
    const edge = edges.get(name) ?? { source, destination, fields: new Map() };
    edges.set(name, edge);
    for (const pair of pairs) edge.fields.set(JSON.stringify([pair.source, pair.destination]), pair);
  }

  function follow(start: LiveNode, from: LiveNode, flow: FieldFlow | undefined, passed: Set<LiveNode>): void {
    for (const { to } of from.outputs.values()) {
      const { reads, writes, flow: own } = told.get(to) ?? {};
      const isExternal = to.nodeType.external === true;
      if (--steps < 0) return;
      if (reads !== undefined || (passed.has(to) && !isExternal)) continue;
      if (work >= 0) work -= sizeOf(flow) * sizeOf(own);
      const known = work >= 0 ? flow : undefined;
      const next = known && own && composed(known, own);
      if (writes !== undefined || isExternal || to.outputs.size === 0) arrive(start, to, own ? next : known);
      if (isExternal) continue;
      follow(start, to, next, passed.add(to));
      passed.delete(to);
    }
  }

  for (const node of nodes) {
    const isEntrance = node.nodeType.external || (node.inputs.length === 0 && !node.nodeType.schedule);
    if (isEntrance || told.get(node)?.reads !== undefined) follow(node, node, WHOLE, new Set([node]));
  }
  return [...edges.values()].slice(0, MOST_EDGES).map(({ fields, ...ends }) => ({
    ...ends,
    fields: [...fields.values()].slice(0, MOST_FIELDS),
    pipeline: network,
    provider: 'millrace',
  }));
}
