import type { EdgeStatus as Status } from '@millrace/engine/wire';
import { Pause, Play, RotateCw, SkipForward, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { networkApi, useDraft } from '../state/draft.ts';
import type { Measured } from '../state/live.ts';
import { useCanWrite } from '../state/session.ts';
import { ReplayDialog } from '../traces/replay-dialog.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/dialog.tsx';
import { formatAge, formatCount, formatRate, formatTime, plural } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import { useAction } from '../ui/use-load.ts';
import { Cause } from './cause.tsx';

function Controls({ from, to, state, depth }: Status): ReactNode {
  const { busy, run } = useAction();
  const keepsBodies = useDraft(({ base }) => base.file.traces?.keepBodies);
  const [isReplaying, setReplaying] = useState(false);
  const edge = networkApi().edge(from, to);
  const isStopped = state === 'paused' || state === 'halted';
  const skip = async (): Promise<void> =>
    toast(`Moved ${plural((await edge.skip()).skipped, 'message')} to the dead letters.`);
  const purge = async (): Promise<void> => {
    const body = `Every message waiting on ${from} → ${to} is dropped for good.`;
    if (await confirm({ title: 'Purge the backlog?', body, action: 'Purge', danger: true }))
      toast(`Dropped ${plural((await edge.purge()).purged, 'message')}.`);
  };
  return (
    <div className="row">
      <Button icon={isStopped ? Play : Pause} onClick={() => run(isStopped ? edge.resume : edge.pause)}>
        {isStopped ? 'Resume' : 'Pause'}
      </Button>
      <Button
        icon={SkipForward}
        title="Move the first message to the dead letters"
        disabled={busy || depth === 0}
        onClick={() => run(skip)}
      >
        Skip
      </Button>
      {keepsBodies && (
        <Button icon={RotateCw} onClick={() => setReplaying(true)}>
          Replay…
        </Button>
      )}
      {isReplaying && <ReplayDialog from={from} to={to} onClose={() => setReplaying(false)} />}
      <span className="grow" />
      <Button icon={Trash2} variant="ghost" disabled={depth === 0} onClick={() => run(purge)}>
        Purge
      </Button>
    </div>
  );
}

export function EdgeStatus({ status }: { status: Measured<Status> }): ReactNode {
  const { from, to, state, rate, depth, oldestMs, deadLetters, full, error, retryAt } = status;
  const canWrite = useCanWrite();
  const figures = {
    Rate: formatRate(rate),
    Depth: formatCount(depth),
    Oldest: depth > 0 ? formatAge(oldestMs) : '–',
    'Dead letters': formatCount(deadLetters),
  };
  return (
    <div className="edge-summary stack">
      <dl className="edge-figures">
        {Object.entries(figures).map(([label, value]) => (
          <div key={label}>
            <dt className="field-hint">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {error && <Cause failure={error} node={to} tone={state === 'halted' ? 'danger' : 'warning'} />}
      {retryAt && <p className="field-hint">Next try: {formatTime(retryAt)}</p>}
      {full && <Notice tone="warning">This edge is at its depth limit, and holds {from} back.</Notice>}
      {canWrite && <Controls {...status} />}
    </div>
  );
}
