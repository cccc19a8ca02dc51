import dagre from '@dagrejs/dagre';
import type { LineageEdge } from '@millrace/engine/wire';

export const BOX = { width: 172, height: 48 };
const LABEL_LENGTH = 18;

/** A dataset, or one field of it. */
export interface Box {
  dataset: string;
  field?: string;
  x: number;
  y: number;
}

export interface Drawing {
  width: number;
  height: number;
  boxes: Box[];
  arrows: { path: string; label: string; x: number; y: number }[];
}

/** A smooth line that is level at each of its points. */
const curveThrough = (points: readonly { x: number; y: number }[]): string =>
  points
    .map(({ x, y }, index) => {
      const before = points[index - 1];
      return before ? `C${(before.x + x) / 2} ${before.y} ${(before.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join('');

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
    ranksep: 44,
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
    const { points, text, x, y } = graph.edge(ends);
    const [from, to] = [graph.node(ends.v), graph.node(ends.w)];
    const side = Math.sign(to.x - from.x) * (BOX.width / 2);
    // An arrow that leads back keeps off the line of those that lead on.
    const drop = side < 0 ? 12 : 0;
    const through = side
      ? [
          { x: from.x + side, y: from.y + drop },
          ...points.slice(1, -1),
          { x: to.x - side * 1.1, y: to.y + drop },
          { x: to.x - side, y: to.y + drop },
        ]
      : points;
    return { path: curveThrough(through), label: text, x, y };
  });
  const boxes = graph.nodes().map((key): Box => {
    const { x, y } = graph.node(key);
    return { ...JSON.parse(key), x: x - BOX.width / 2, y: y - BOX.height / 2 };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxes, arrows, cut: links.length > mostArrows };
}
