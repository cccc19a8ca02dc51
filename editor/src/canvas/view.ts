import { useReactFlow, useViewportStore } from '@xyflow/react';
import { useCallback, useEffect } from 'react';
import { useSelection } from '../network/location.ts';
import { edgeKey, type Position } from '../state/edits.ts';
import { freePlace } from './actions.ts';
import { CARD, mark, useGraph } from './graph.ts';

const MARGIN = 24;

export const FIT = { maxZoom: 1, padding: 0.08 };

export const cardAround = ({ x, y }: Position): Position => ({ x: x - CARD.width / 2, y: y - CARD.height / 2 });

/** Gives a free place for a card, near the middle of what is in view. */
export function useOpenPlace(): () => Position {
  const flow = useReactFlow();
  return useCallback(() => {
    const {
      x = 0,
      y = 0,
      width = 0,
      height = 0,
    } = document.querySelector('.react-flow')?.getBoundingClientRect() ?? {};
    return freePlace(cardAround(flow.screenToFlowPosition({ x: x + width / 3, y: y + height / 3 })));
  }, [flow]);
}

/** Marks what the URL selects, and pans no further than it takes to keep that node in view. */
export function useFollowSelection(): void {
  const flow = useReactFlow();
  const selection = useSelection();
  const id = selection?.edge ? edgeKey(selection.edge) : selection?.node;
  const isDrawn = useGraph(({ nodes }) => nodes.length > 0);
  const width = useViewportStore((view) => view.width);
  const height = useViewportStore((view) => view.height);
  useEffect(() => {
    if (isDrawn && id) mark([id]);
  }, [id, isDrawn]);
  useEffect(() => {
    const node = isDrawn && useGraph.getState().nodes.find((each) => each.id === id);
    if (!node || !width) return;
    const { x, y, zoom } = flow.getViewport();
    const within = (offset: number, start: number, size: number, room: number): number =>
      Math.max(MARGIN - start * zoom, Math.min(offset, room - MARGIN - (start + size) * zoom));
    void flow.setViewport({
      x: within(x, node.position.x, CARD.width, width),
      y: within(y, node.position.y, CARD.height, height),
      zoom,
    });
  }, [id, isDrawn, width, height, flow]);
}
