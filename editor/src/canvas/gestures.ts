/** Turns what React Flow reports into selections and edits. */
import { type Edge, type ReactFlowProps, useReactFlow } from '@xyflow/react';
import { useMemo } from 'react';
import { select, selectIn } from '../network/location.ts';
import { drawsSteps, useDraft } from '../state/draft.ts';
import type { Ends, Position } from '../state/edits.ts';
import { nodeType } from '../state/node-types.ts';
import { isPipeline } from '../state/steps.ts';
import { addAt, move, wire } from './actions.ts';
import { chooseType } from './choosers.tsx';
import { CARD, type Shape, useGraph } from './graph.ts';
import { DRAGGED_TYPE } from './palette.tsx';
import { cardAround } from './view.ts';
import { refusal } from './wiring.ts';

const endsOf = ({ source, target }: Pick<Edge, 'source' | 'target'>): Ends => ({ from: source, to: target });
const pointOf = ({ clientX, clientY }: { clientX: number; clientY: number }): Position => ({ x: clientX, y: clientY });
const isPane = (target: unknown): boolean => target instanceof Element && target.matches('.react-flow__pane');

/** Marks the wire at or near a point of the screen as the one to splice into. */
function aimAt({ x, y }: Position): void {
  const element = [0, -16, 16]
    .flatMap((offset) => document.elementsFromPoint(x, y + offset))
    .map((each) => each.closest<HTMLElement>('.react-flow__edge, .wire-label'))
    .find(Boolean);
  const spliceTarget = element?.dataset.wire ?? element?.dataset.id;
  if (spliceTarget !== useGraph.getState().spliceTarget) useGraph.setState({ spliceTarget });
}

function takeSpliceTarget(): Ends | undefined {
  const { edges, spliceTarget } = useGraph.getState();
  const edge = edges.find(({ id }) => id === spliceTarget);
  if (spliceTarget) useGraph.setState({ spliceTarget: undefined });
  return edge && endsOf(edge);
}

const VIEWING: ReactFlowProps<Shape> = {
  onNodesChange(changes) {
    const dragged = new Set(useGraph.getState().nodes.flatMap(({ id, dragging }) => (dragging ? [id] : [])));
    useGraph.setState(({ nodes }) => ({ nodes: changes.applyTo(nodes) }));
    const ended = changes
      .getByType('position')
      .flatMap(({ id, position, dragging }) => (position && !dragging ? [[id, position]] : []));
    // A run of arrow keys is one step of undo, and so is each drag.
    if (ended.length > 0) move(Object.fromEntries(ended), takeSpliceTarget(), dragged.size > 0 ? undefined : 'nudge');
  },
  onEdgesChange: (changes) => useGraph.setState(({ edges }) => ({ edges: changes.applyTo(edges) })),
  onNodeClick({ shiftKey, ctrlKey, metaKey }, { id, type }) {
    if (!(shiftKey || ctrlKey || metaKey)) select(type === 'card' ? { node: id } : undefined);
  },
  onNodeDoubleClick(_, { id, data }) {
    if (isPipeline({ type: data.kind }) && !drawsSteps()) selectIn(id);
  },
  onEdgeClick: (_, edge) => select({ edge: endsOf(edge) }),
  onPaneClick: () => select(),
  onKeyDown({ key, target }) {
    if (key !== 'Enter') return;
    const { id } = (target as HTMLElement).dataset;
    const { nodes, edges } = useGraph.getState();
    const edge = edges.find((each) => each.id === id);
    if (edge) select({ edge: endsOf(edge) });
    else if (id && nodes.some((each) => each.id === id && each.type === 'card')) select({ node: id });
  },
};

export function useGestures(canWrite: boolean): ReactFlowProps<Shape> {
  const flow = useReactFlow();
  return useMemo((): ReactFlowProps<Shape> => {
    if (!canWrite) return VIEWING;
    return {
      ...VIEWING,
      isValidConnection: (edge) => !refusal(useDraft.getState().drawn, endsOf(edge)),
      onConnectEnd(event, { fromNode, fromHandle, toNode, isValid }) {
        if (!fromNode) return;
        const point = pointOf('changedTouches' in event ? (event.changedTouches[0] as Touch) : event);
        const under = document.elementFromPoint(point.x, point.y);
        const other = toNode?.id ?? under?.closest<HTMLElement>('.react-flow__node')?.dataset.id;
        const isForward = fromHandle?.type === 'source';
        if (other === fromNode.id && !isValid) return;
        if (other) return wire(isForward ? { from: fromNode.id, to: other } : { from: other, to: fromNode.id });
        if (!isPane(under)) return;
        const { x, y } = flow.screenToFlowPosition(point);
        chooseType(
          { x: isForward ? x : x - CARD.width, y: y - CARD.height / 2 },
          isForward ? { from: fromNode.id } : { to: fromNode.id },
        );
      },
      onNodeDrag(_, { id, type, position: { x, y } }, all) {
        const isWired = useGraph.getState().edges.some(({ source, target }) => source === id || target === id);
        if (type === 'card' && all.length === 1 && !isWired)
          aimAt(flow.flowToScreenPosition({ x: x + CARD.width / 2, y: y + CARD.height / 2 }));
      },
      onDoubleClick(event) {
        if (isPane(event.target)) chooseType(cardAround(flow.screenToFlowPosition(pointOf(event))));
      },
      onDragOver(event) {
        if (!event.dataTransfer.types.includes(DRAGGED_TYPE)) return;
        event.preventDefault();
        aimAt(pointOf(event));
      },
      onDragLeave: takeSpliceTarget,
      onDrop(event) {
        const type = nodeType(event.dataTransfer.getData(DRAGGED_TYPE));
        if (!type) return;
        event.preventDefault();
        aimAt(pointOf(event));
        addAt(type, cardAround(flow.screenToFlowPosition(pointOf(event))), takeSpliceTarget());
      },
    };
  }, [flow, canWrite]);
}
