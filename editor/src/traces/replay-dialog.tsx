import { type ReactNode, useEffect, useRef, useState } from 'react';
import { networkApi } from '../state/draft.ts';
import type { Ends } from '../state/edits.ts';
import { explain } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, Input } from '../ui/field.tsx';
import { plural } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import { useAction } from '../ui/use-load.ts';

const instant = (local: string): string => new Date(local).toISOString();

export function ReplayDialog({ from, to, onClose }: Ends & { onClose(): void }): ReactNode {
  const [range, setRange] = useState({ since: '', until: '' });
  const [done, setDone] = useState(0);
  const [error, setError] = useState<unknown>();
  const { busy, run } = useAction(setError);
  const replaying = useRef<AbortController>(undefined);
  useEffect(() => () => replaying.current?.abort(), []);
  const replay = async (): Promise<void> => {
    setError(undefined);
    replaying.current = new AbortController();
    const times = { since: instant(range.since), until: range.until ? instant(range.until) : undefined };
    const edge = networkApi().edge(from, to);
    const { replayed } = await edge.replay({ ...times, onProgress: setDone, signal: replaying.current.signal });
    toast(`Replayed ${plural(replayed, 'message')}.`);
    onClose();
  };
  const timeField = (name: keyof typeof range, label: string, hint: string): ReactNode => (
    <Field label={label} hint={hint}>
      {(props) => (
        <Input
          {...props}
          type="datetime-local"
          step={1}
          required={name === 'since'}
          value={range[name]}
          onChange={({ target }) => setRange({ ...range, [name]: target.value })}
        />
      )}
    </Field>
  );
  return (
    <Dialog
      title={`Replay ${from} → ${to}`}
      onClose={onClose}
      onSubmit={() => run(replay)}
      actions={
        <>
          <Button onClick={onClose}>{busy ? 'Stop' : 'Cancel'}</Button>
          <Button type="submit" variant="primary" busy={busy}>
            Replay
          </Button>
        </>
      }
    >
      <p className="muted">The kept messages that entered this edge in the range join its tail again, in order.</p>
      {timeField('since', 'From', 'In your own time zone.')}
      {timeField('until', 'Until', 'Default: now.')}
      {done > 0 && <p role="status">{plural(done, 'message')} replayed so far.</p>}
      {error !== undefined && <Notice tone="danger">{explain(error)}</Notice>}
    </Dialog>
  );
}
