import { useOptionsStore, useReactFlow, useViewportStore } from '@xyflow/react';
import { useCallback, useEffect } from 'react';
import { useSelection } from '../network/location.ts';
import { useDraft } from '../state/draft.ts';
import { edgeKey, type Position } from '../state/edits.ts';
import { freePlace } from './actions.ts';
import { CARD, mark, type Size, useGraph } from './graph.ts';
import { useLitPath } from './highlight.ts';

const MARGIN = 24;

/** The bottom is left to the tools and the minimap. */
export const FIT = { maxZoom: 1, padding: { x: 32, top: 48, bottom: 112 } };

export const cardAround = ({ x, y }: Position): Position => ({ x: x - CARD.width / 2, y: y - CARD.height / 2 });

/** Gives a free place for a card, or for something of another size, near the middle of what is in view. */
export function useOpenPlace(): (size?: Size) => Position {
  const flow = useReactFlow();
  return useCallback(
    (size = CARD) => {
      const {
        x = 0,
        y = 0,
        width = 0,
        height = 0,
      } = document.querySelector('.react-flow')?.getBoundingClientRect() ?? {};
      const middle = flow.screenToFlowPosition({ x: x + width / 2, y: y + height / 2.5 });
      return freePlace({ x: middle.x - size.width / 2, y: middle.y - size.height / 2 }, size);
    },
    [flow],
  );
}

/** Answers `askToFit`, once every node has a place. */
export function useFitWhenAsked(): void {
  const flow = useReactFlow();
  const count = useDraft(({ drawn }) => Object.keys(drawn.nodes).length);
  const isDue = useGraph(({ nodes, wantsFit }) => wantsFit && nodes.filter(({ data }) => data.kind).length === count);
  useEffect(() => {
    if (!isDue) return;
    useGraph.setState({ wantsFit: false });
    requestAnimationFrame(() => flow.fitView(FIT));
  }, [isDue, flow]);
}

/** Brings a lit path into view, with the far ends of its wires. */
export function useFollowPath(): void {
  const flow = useReactFlow();
  const ends = [...new Set([...(useLitPath() ?? [])].flatMap((id) => id.split('>')))].join('>');
  const isDrawn = useGraph(({ nodes, wantsFit }) => nodes.length > 0 && !wantsFit);
  const width = useViewportStore((view) => view.width);
  useEffect(() => {
    const nodes = useGraph.getState().nodes.filter(({ id }) => ends.split('>').includes(id));
    if (!isDrawn || !width || nodes.length === 0) return;
    const frame = requestAnimationFrame(() => flow.fitView({ ...FIT, nodes }));
    return () => cancelAnimationFrame(frame);
  }, [ends, isDrawn, width, flow]);
}

/** Marks what the URL selects, and pans no further than it takes to keep that node, or wire, in view. */
export function useFollowSelection(): void {
  const flow = useReactFlow();
  const selection = useSelection();
  const id = selection?.edge ? edgeKey(selection.edge) : selection?.node;
  const isDrawn = useGraph(({ nodes }) => nodes.length > 0);
  const isFitting = useOptionsStore(({ fitViewQueued }) => fitViewQueued);
  const width = useViewportStore((view) => view.width);
  const height = useViewportStore((view) => view.height);
  useEffect(() => {
    if (isDrawn && id) mark([id]);
  }, [id, isDrawn]);
  useEffect(() => {
    const ends = id?.split('>') ?? [];
    const corners = useGraph.getState().nodes.flatMap((each) => (ends.includes(each.id) ? [each.position] : []));
    if (!isDrawn || isFitting || corners.length === 0 || !width) return;
    const viewport = flow.getViewport();
    const { zoom } = viewport;
    const pan = (axis: 'x' | 'y', size: number, room: number): number => {
      const starts = corners.map((corner) => corner[axis]);
      const least = MARGIN - Math.min(...starts) * zoom;
      const most = room - MARGIN - (Math.max(...starts) + size) * zoom;
      return least > most ? (least + most) / 2 : Math.max(least, Math.min(viewport[axis], most));
    };
    void flow.setViewport({ x: pan('x', CARD.width, width), y: pan('y', CARD.height, height), zoom });
  }, [id, isDrawn, isFitting, width, height, flow]);
}
