import { Redo2, Undo2, Workflow, X } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useLayoutEffect } from 'react';
import { Link } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { Canvas } from '../canvas/canvas.tsx';
import { CommandPalette } from '../canvas/command-palette.tsx';
import { DeployBar } from '../deploy/deploy-bar.tsx';
import { PipelineBar } from '../pipeline/pipeline-bar.tsx';
import { NotFound } from '../shell/not-found.tsx';
import { useCommand } from '../state/commands.ts';
import { drawPipeline, drawsSteps, redo, undo, useDraft } from '../state/draft.ts';
import { edgeKey, edgeOf, nodeOf } from '../state/edits.ts';
import { useLive } from '../state/live.ts';
import { isPipeline } from '../state/steps.ts';
import { Badge, StatePill } from '../ui/badge.tsx';
import { IconButton } from '../ui/button.tsx';
import { formatCount } from '../ui/format.ts';
import { Empty, Loading } from '../ui/states.tsx';
import { NavTabs } from '../ui/tabs.tsx';
import { pathTo, select, useSelection } from './location.ts';

const NodeInspector = lazy(() => import('../inspector/node-inspector.tsx'));
const EdgePanel = lazy(() => import('../watch/edge-panel.tsx'));
const DependencyPanel = lazy(() => import('../pipeline/dependency-panel.tsx'));
const DeadLetters = lazy(() => import('../watch/dead-letters.tsx'));
const TracePanel = lazy(() => import('../traces/trace-panel.tsx'));
const History = lazy(() => import('../deploy/history.tsx'));

function Header({ tab }: { tab: string }): ReactNode {
  const network = useDraft((draft) => draft.network);
  const version = useDraft(({ base }) => base.version);
  const canUndo = useDraft(({ past }) => past.length > 0);
  const canRedo = useDraft(({ future }) => future.length > 0);
  const state = useLive(({ connection, status }) => (connection === 'lost' ? 'reconnecting' : status?.state));
  const dead = useLive(({ status }) => status?.edges.reduce((sum, edge) => sum + edge.deadLetters, 0) ?? 0);
  useCommand({ title: 'Undo', shortcut: 'mod+z', run: undo, disabled: !canUndo });
  useCommand({ title: 'Redo', shortcut: 'mod+shift+z', run: redo, disabled: !canRedo });
  return (
    <div className="network-header">
      <h1 className="truncate">{network}</h1>
      <Badge>{version > 0 ? `v${version}` : 'Not deployed'}</Badge>
      <NavTabs
        label="Views of this network"
        current={tab ? pathTo(tab) : pathTo()}
        links={[
          { path: pathTo(), label: 'Canvas' },
          {
            path: pathTo('dead-letters'),
            label: <>Dead letters {dead > 0 && <Badge tone="danger">{formatCount(dead)}</Badge>}</>,
          },
          { path: pathTo('history'), label: 'History' },
        ]}
      />
      <span className="grow" />
      {state && <StatePill state={state} />}
      <CommandPalette />
      <IconButton icon={Undo2} label="Undo" disabled={!canUndo} onClick={undo} />
      <IconButton icon={Redo2} label="Redo" disabled={!canRedo} onClick={redo} />
      <DeployBar />
    </div>
  );
}

function Inspector(): ReactNode {
  const selection = useSelection();
  const exists = useDraft(({ drawn }) =>
    Boolean(selection && (selection.edge ? edgeOf(drawn, selection.edge) : nodeOf(drawn, selection.node))),
  );
  if (!selection || !exists) return null;
  const WirePanel = drawsSteps() ? DependencyPanel : EdgePanel;
  return (
    <aside className="inspector" aria-label="Inspector">
      <IconButton className="inspector-close" icon={X} label="Close the inspector" onClick={() => select()} />
      <Suspense fallback={<Loading />}>
        {selection.edge ? (
          <WirePanel key={edgeKey(selection.edge)} {...selection.edge} />
        ) : (
          <NodeInspector key={selection.node} name={selection.node} />
        )}
      </Suspense>
    </aside>
  );
}

/** The canvas of the network, or of one pipeline's steps. */
function Drawing({ pipeline }: { pipeline?: string }): ReactNode {
  const isReady = useDraft((draft) => draft.pipeline === pipeline);
  const exists = useDraft(({ file }) => !pipeline || isPipeline(nodeOf(file, pipeline)));
  useLayoutEffect(() => {
    drawPipeline(pipeline);
    return () => drawPipeline();
  }, [pipeline]);
  if (!exists)
    return (
      <Empty icon={Workflow} title="No such pipeline" action={<Link href={pathTo()}>Back to the network</Link>}>
        The draft has no pipeline called {pipeline}.
      </Empty>
    );
  if (!isReady) return null;
  return (
    <>
      <div className="canvas-slot">
        {pipeline && <PipelineBar pipeline={pipeline} />}
        <Canvas />
      </div>
      <Inspector />
    </>
  );
}

export function Workspace(): ReactNode {
  const [path] = useHashLocation();
  const [view = '', item] = path.split('/').slice(4);
  const tab = ['nodes', 'edges', 'traces', 'pipelines'].includes(view) ? '' : view;
  const pipeline = (view === 'pipelines' && item) || undefined;
  return (
    <>
      <Header tab={tab} />
      <div className="workspace">
        <Suspense fallback={<Loading />}>
          {tab === '' ? (
            <>
              <Drawing key={pipeline} pipeline={pipeline} />
              <Suspense>{view === 'traces' && item && <TracePanel key={item} id={item} />}</Suspense>
            </>
          ) : tab === 'dead-letters' ? (
            <DeadLetters id={item && decodeURIComponent(item)} />
          ) : tab === 'history' ? (
            <History version={Number(item) || undefined} />
          ) : (
            <NotFound />
          )}
        </Suspense>
      </div>
    </>
  );
}
