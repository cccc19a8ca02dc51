import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hubPath } from '../hub/location.ts';
import { RunBadge } from '../hub/runs/run-state.tsx';
import { pathTo, selectIn } from '../network/location.ts';
import { useCommand } from '../state/commands.ts';
import { useDraft } from '../state/draft.ts';
import { useWatchLastRun } from './last-run.ts';
import './pipeline.css';

/** Says whose steps are on the canvas, and leads back. */
export function PipelineBar({ pipeline }: { pipeline: string }): ReactNode {
  const network = useDraft((draft) => draft.network);
  const tenant = useDraft((draft) => draft.tenant);
  const run = useWatchLastRun(pipeline);
  useCommand({ title: 'Back to the network', shortcut: 'u', run: () => selectIn(undefined, { node: pipeline }) });
  return (
    <nav className="row pipeline-bar" aria-label="Pipeline">
      <Link className="row" href={pathTo('nodes', pipeline)} aria-label={`Back to ${network}`}>
        <ArrowLeft />
        {network}
      </Link>
      <span className="muted">/</span>
      <h2 className="truncate grow">Steps of {pipeline}</h2>
      {run && (
        <>
          <Link href={hubPath(tenant, ['runs', run.id])}>Last run</Link>
          <RunBadge state={run.state} />
        </>
      )}
    </nav>
  );
}
