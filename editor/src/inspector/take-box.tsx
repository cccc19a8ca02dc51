import type { Delivery } from '@millrace/engine/wire';
import { Check, Download } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { networkApi } from '../state/draft.ts';
import { useLive } from '../state/live.ts';
import { noticeFailure } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { MessageBody } from '../ui/message-body.tsx';
import { useAction } from '../ui/use-load.ts';

export function TakeBox({ deployed, disabled }: { deployed: string; disabled: boolean }): ReactNode {
  const node = useMemo(() => (deployed ? networkApi().node(deployed) : undefined), [deployed]);
  const waiting = useLive(({ status }) =>
    (status?.edges ?? []).reduce((sum, { to, depth }) => sum + (to === deployed ? depth : 0), 0),
  );
  const [taken, setTaken] = useState<Delivery>();
  const { busy, run } = useAction();
  const receipt = taken?.receipt;
  // Whatever is left unsettled goes back at once, so that it holds up no real consumer. After an ack this does nothing.
  useEffect(
    () => () => {
      if (receipt) node?.ack({ receipt, count: 0 }).catch(noticeFailure);
    },
    [node, receipt],
  );
  const take = async (): Promise<void> => setTaken(await node?.receive({ max: 1, waitMs: 0 }));
  const acknowledge = async (): Promise<void> => {
    if (receipt) await node?.ack({ receipt });
    setTaken(undefined);
  };
  return (
    <section className="stack" aria-label="Receive">
      <div className="row">
        <h3 className="grow">{plural(waiting, 'message')} waiting</h3>
        {receipt ? (
          <>
            <Button disabled={busy} onClick={() => setTaken(undefined)}>
              Put back
            </Button>
            <Button variant="primary" icon={Check} busy={busy} onClick={() => run(acknowledge)}>
              Acknowledge
            </Button>
          </>
        ) : (
          <Button icon={Download} busy={busy} disabled={disabled} onClick={() => run(take)}>
            Take the next
          </Button>
        )}
      </div>
      {taken?.messages.map((message) => (
        <div key={message.id} className="field">
          <p className="field-hint">From {message.source}. Acknowledging removes it for good.</p>
          <MessageBody {...message} />
        </div>
      ))}
      {receipt === null && <p className="muted">There is nothing to take just now.</p>}
    </section>
  );
}
