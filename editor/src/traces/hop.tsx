import type { HopOutcome, TraceHop } from '@millrace/engine/wire';
import { Eye, EyeOff, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useDraft } from '../state/draft.ts';
import { client, useCanWrite } from '../state/session.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/dialog.tsx';
import { formatAge, formatTime, plural } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import { useAction, useLoad } from '../ui/use-load.ts';
import { Cause } from '../watch/cause.tsx';
import { Message } from '../watch/message.tsx';

const OUTCOMES: Record<HopOutcome, [label: string, tone?: Tone]> = {
  accepted: ['Accepted', 'accent'],
  sent: ['Sent', 'accent'],
  split: ['Split', 'accent'],
  joined: ['Joined', 'accent'],
  held: ['Held', 'warning'],
  filtered: ['Filtered'],
  delivered: ['Delivered', 'success'],
  'dead-lettered': ['Dead letter', 'danger'],
  replayed: ['Replayed', 'warning'],
};

interface KeptProps {
  id: string;
  hop: string;
  to: string[];
}

function KeptBody({ id, hop }: Omit<KeptProps, 'to'>): ReactNode {
  const tenant = useDraft((draft) => draft.tenant);
  const load = useLoad(() => client.tenant(tenant).traces.message(id, hop), [tenant, id, hop]);
  return <Loaded load={load}>{(message) => <Message message={message} />}</Loaded>;
}

function Kept({ id, hop, to }: KeptProps): ReactNode {
  const tenant = useDraft((draft) => draft.tenant);
  const canWrite = useCanWrite();
  const [isOpen, setOpen] = useState(false);
  const { busy, run } = useAction();
  const replay = async (): Promise<void> => {
    const body = `The message goes to ${to.join(', ')} again, and whatever follows is done again.`;
    if (await confirm({ title: 'Replay from this hop?', body, action: 'Replay' }))
      toast(`Replayed ${plural((await client.tenant(tenant).traces.replay(id, { hop })).replayed, 'message')}.`);
  };
  return (
    <>
      <div className="row">
        <Button icon={isOpen ? EyeOff : Eye} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          Body
        </Button>
        {canWrite && (
          <Button icon={RotateCw} busy={busy} onClick={() => run(replay)}>
            Replay from here
          </Button>
        )}
      </div>
      {isOpen && <KeptBody id={id} hop={hop} />}
    </>
  );
}

/** `began` is the time of the first hop, for all but that one. */
export function Hop({ id, hop, began }: { id: string; hop: TraceHop; began?: string }): ReactNode {
  const { node, at, outcome, attempts, to, error, kept } = hop;
  const [label, tone] = OUTCOMES[outcome];
  const details = [attempts > 1 && plural(attempts, 'attempt'), to.length > 0 && `to ${to.join(', ')}`].filter(Boolean);
  return (
    <li>
      <div className="row">
        <strong className="truncate">{node}</strong>
        <Badge tone={tone}>{label}</Badge>
        <span className="grow" />
        <time className="field-hint" dateTime={at} title={at}>
          {began ? `+${formatAge(Math.max(0, Date.parse(at) - Date.parse(began)))}` : formatTime(at)}
        </time>
      </div>
      {details.length > 0 && <p className="muted">{details.join(' · ')}</p>}
      {error && <Cause failure={error} node={node} tone={outcome === 'dead-lettered' ? 'danger' : 'warning'} />}
      {kept && <Kept id={id} hop={kept} to={to} />}
    </li>
  );
}
