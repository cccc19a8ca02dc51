import '@xyflow/react/base.css';
import './canvas.css';
import { Background, MiniMap, ReactFlow, ReactFlowProvider, useViewportStore } from '@xyflow/react';
import { Workflow } from 'lucide-react';
import { type PointerEvent, type ReactNode, useLayoutEffect, useState } from 'react';
import { useDraft } from '../state/draft.ts';
import { useLive } from '../state/live.ts';
import { useCanWrite } from '../state/session.ts';
import { nodeColor } from '../ui/node-icon.tsx';
import { Empty, Loading } from '../ui/states.tsx';
import { addAt } from './actions.ts';
import { Card } from './card.tsx';
import { DETAIL_ZOOM, Detailed } from './detail.ts';
import { followDraft } from './follow-draft.ts';
import { useGestures } from './gestures.ts';
import { type Shape, useGraph } from './graph.ts';
import { Note } from './note.tsx';
import { Palette } from './palette.tsx';
import { Toolbar } from './toolbar.tsx';
import { FIT, useOpenPlace } from './view.ts';
import { Wire } from './wire.tsx';

/** Past this many, only the shapes in view are drawn. Up to it, Tab reaches them all. */
const MANY = 100;
const NODE_TYPES = { card: Card, note: Note };
const EDGE_TYPES = { wire: Wire };
const FIRST_FIT = { ...FIT, minZoom: 0.5 };
const MULTIPLE = ['Shift', 'Control', 'Meta'];

const colorOf = ({ data }: Shape): string => nodeColor(data.kind ?? '');

/** Otherwise a Shift drag would extend it across the page, and Copy would take that text and not the nodes. */
function dropTextSelection({ target }: PointerEvent): void {
  if (!(target instanceof HTMLTextAreaElement)) getSelection()?.removeAllRanges();
}

const FURNITURE = (
  <>
    <Background gap={20} />
    <Toolbar />
    <MiniMap ariaLabel="Minimap" pannable zoomable width={144} height={88} nodeColor={colorOf} nodeBorderRadius={12} />
  </>
);

function Flow({ fit }: { fit: boolean }): ReactNode {
  const nodes = useGraph((graph) => graph.nodes);
  const edges = useGraph((graph) => graph.edges);
  const canWrite = useCanWrite();
  return (
    <Detailed value={useViewportStore(({ transform }) => transform[2] >= DETAIL_ZOOM)}>
      <ReactFlow
        {...useGestures(canWrite)}
        aria-label="Canvas"
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        nodesDraggable={canWrite}
        nodesConnectable={canWrite}
        fitView={fit}
        fitViewOptions={FIRST_FIT}
        minZoom={0.05}
        maxZoom={1.5}
        onlyRenderVisibleElements={nodes.length > MANY}
        deleteKeyCode={null}
        multiSelectionKeyCode={MULTIPLE}
        elevateEdgesOnSelect={false}
        zoomOnDoubleClick={false}
        connectOnClick={false}
        attributionPosition="top-right"
      >
        {FURNITURE}
      </ReactFlow>
    </Detailed>
  );
}

function Drawing(): ReactNode {
  const isEmpty = useDraft(({ drawn }) => Object.keys(drawn.nodes).length === 0 && !drawn.notes?.length);
  const [beganEmpty] = useState(isEmpty);
  const [isReady, setReady] = useState(false);
  const isStale = useLive(({ connection }) => connection === 'lost');
  const canWrite = useCanWrite();
  const place = useOpenPlace();
  useLayoutEffect(() => followDraft(() => setReady(true)), []);
  return (
    <>
      {canWrite && <Palette onAdd={(type) => addAt(type, place())} />}
      <div className="canvas" data-stale={isStale} data-empty={isEmpty} onPointerDownCapture={dropTextSelection}>
        {isReady ? <Flow fit={!beganEmpty} /> : <Loading />}
        {isEmpty && (
          <Empty icon={Workflow} title="An empty canvas">
            {canWrite && 'Drag a node here from the palette, or double-click and type its kind.'}
          </Empty>
        )}
      </div>
    </>
  );
}

export const Canvas = (): ReactNode => (
  <ReactFlowProvider>
    <Drawing />
  </ReactFlowProvider>
);
