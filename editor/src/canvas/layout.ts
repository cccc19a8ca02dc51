/** Loaded on demand, with dagre. */
import dagre from '@dagrejs/dagre';
import type { Ends, Position } from '../state/edits.ts';
import { CARD } from './graph.ts';

/** Left to right from `origin`, with room for each wire's label and each node's last error. */
export function layOut(
  names: string[],
  edges: readonly Ends[] = [],
  origin: Position = { x: 0, y: 0 },
): Record<string, Position> {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: 'LR', ranksep: 136, nodesep: 56, edgesep: 140 });
  // Dagre keeps nodes in plain objects, where a name such as "constructor" is already taken.
  const keys = new Map(names.map((name, index) => [name, `n${index}`]));
  for (const key of keys.values()) graph.setNode(key, { ...CARD });
  for (const { from, to } of edges) {
    const [source, target] = [keys.get(from), keys.get(to)];
    if (source && target) graph.setEdge(source, target, {});
  }
  dagre.layout(graph);
  return Object.fromEntries(
    [...keys].map(([name, key]) => {
      const { x, y } = graph.node(key);
      return [name, { x: Math.round(origin.x + x - CARD.width / 2), y: Math.round(origin.y + y - CARD.height / 2) }];
    }),
  );
}
