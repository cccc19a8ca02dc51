import dagre from '@dagrejs/dagre';
import type { LineageEdge } from '@millrace/engine/wire';
import type { Position } from '../../state/edits.ts';

export const BOX = { width: 172, height: 48 };
const LABEL_LENGTH = 18;

/** A dataset, or one field of it. */
export interface Box {
  dataset: string;
  field?: string;
  x: number;
  y: number;
}

/** Its position is its label's. */
interface Arrow extends Position {
  path: string;
  label: string;
}

export interface Drawing {
  width: number;
  height: number;
  boxes: Box[];
  arrows: Arrow[];
}

/** A smooth line that is level at each of its points. */
const curveThrough = (points: readonly Position[]): string =>
  points
    .map(({ x, y }, index) => {
      const before = points[index - 1];
      return before ? `C${(before.x + x) / 2} ${before.y} ${(before.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join('');

const loopUnder = ({ x, y }: Position, label: string): Arrow => ({
  path: `M${x + 16} ${y + BOX.height / 2}c8 28 -40 28 -32 0`,
  label,
  x,
  y: y + BOX.height / 2 + 40,
});

/** It is level under its label. One that leads back keeps off the line of those that lead on. */
function arrowAlong(
  from: Position,
  to: Position,
  route: Position & { points: Position[]; text: string; width: number },
): Arrow {
  const { points, text, x, y, width } = route;
  const way = Math.sign(to.x - from.x);
  const shift = way > 0 ? 0 : y < (from.y + to.y) / 2 ? -14 : 14;
  const end = { x: to.x - (way * BOX.width) / 2, y: to.y + shift };
  const level = [-way, way].map((side) => ({ x: x + (side * width) / 2, y }));
  const between = points
    .slice(1, -1)
    .flatMap((point) => (point.x === x ? level : Math.abs(point.x - x) > width ? [point] : []));
  const start = { x: from.x + (way * BOX.width) / 2, y: from.y + shift };
  return { path: curveThrough([start, ...between, { ...end, x: end.x - way * 8 }, end]), label: text, x, y };
}

/** Sources to the left. With `byField` a box is a field and an arrow bears its operation; otherwise, its pipeline. */
export function drawingOf(
  edges: readonly LineageEdge[],
  byField: boolean,
  mostArrows: number,
): Drawing & { cut: boolean } {
  const links = edges.flatMap(({ source, destination, fields, pipeline }) =>
    (byField ? fields : [undefined]).map((field) => ({
      ends: [
        JSON.stringify({ dataset: source, field: field?.source }),
        JSON.stringify({ dataset: destination, field: field?.destination }),
      ] as const,
      label: (field ? field.operation : pipeline) ?? '',
    })),
  );
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: 'LR',
    ranksep: 72,
    nodesep: 20,
    marginx: 8,
    marginy: 8,
  });
  for (const { ends, label } of links.slice(0, mostArrows)) {
    for (const end of ends) graph.setNode(end, { ...BOX });
    const labels: string[] = [...new Set([...(graph.edge(...ends)?.labels ?? []), label])].filter(Boolean);
    const whole = labels.join(', ');
    const text = whole.length > LABEL_LENGTH ? `${whole.slice(0, LABEL_LENGTH - 1)}…` : whole;
    graph.setEdge(...ends, { labels, text, width: 8 + text.length * 6, height: 16, labelpos: 'c' });
  }
  dagre.layout(graph);
  const arrows = graph.edges().map((ends) => {
    const [from, route] = [graph.node(ends.v), graph.edge(ends)];
    return ends.v === ends.w ? loopUnder(from, route.text) : arrowAlong(from, graph.node(ends.w), route);
  });
  const boxes = graph.nodes().map((key): Box => {
    const { x, y } = graph.node(key);
    return { ...JSON.parse(key), x: x - BOX.width / 2, y: y - BOX.height / 2 };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxes, arrows, cut: links.length > mostArrows };
}
