import type { Json } from '@millrace/engine/wire';
import { Bookmark, RotateCcw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { networkApi } from '../state/draft.ts';
import { useDeployedName } from '../state/live.ts';
import { useCanWrite } from '../state/session.ts';
import { ActionDialog } from '../ui/action-form.tsx';
import { Button } from '../ui/button.tsx';
import { Field, TextArea } from '../ui/field.tsx';
import { MessageBody } from '../ui/message-body.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';
import { useRefresh } from '../watch/use-refresh.ts';

function cursorIn(text: string): Json | undefined {
  try {
    return text.trim() === '' ? undefined : JSON.parse(text);
  } catch {
    throw new Error('This is not JSON. Write it as the cursor is shown, with text in double quotes.');
  }
}

function ResetDialog({ deployed, onClose }: { deployed: string; onClose(): void }): ReactNode {
  const [text, setText] = useState('');
  const submit = async (): Promise<void> => {
    await networkApi().node(deployed).resetCursor(cursorIn(text));
    onClose();
  };
  return (
    <ActionDialog title={`Reset the cursor of ${deployed}?`} action="Reset" submit={submit} onClose={onClose}>
      <p>It forgets what it has sent, so its next poll may send the same things again. This takes effect at once.</p>
      <Field label="Start from" hint="A cursor, as JSON. Leave it empty to start from the beginning.">
        {(props) => (
          <TextArea {...props} className="mono" value={text} onChange={({ target }) => setText(target.value)} />
        )}
      </Field>
    </ActionDialog>
  );
}

function Cursor({ deployed }: { deployed: string }): ReactNode {
  const load = useLoad(async () => ({ cursor: await networkApi().node(deployed).cursor() }), [deployed]);
  const [resetting, setResetting] = useState(false);
  const canWrite = useCanWrite();
  useRefresh(load);
  const close = (): void => {
    setResetting(false);
    load.reload();
  };
  return (
    <section className="stack" aria-label="Cursor">
      <p className="field-hint">
        How far it has polled. The cursor is stored together with the messages that it sends.
      </p>
      <Loaded load={load}>
        {({ cursor }) =>
          cursor === undefined ? (
            <p>There is no cursor yet, so the next poll starts from the beginning.</p>
          ) : (
            <MessageBody body={JSON.stringify(cursor)} />
          )
        }
      </Loaded>
      <div className="row">
        <Button icon={RotateCcw} disabled={!canWrite} onClick={() => setResetting(true)}>
          Reset cursor
        </Button>
      </div>
      {resetting && <ResetDialog deployed={deployed} onClose={close} />}
    </section>
  );
}

export function CursorPanel({ name }: { name: string }): ReactNode {
  const deployed = useDeployedName(name);
  if (deployed) return <Cursor deployed={deployed} />;
  return (
    <Empty icon={Bookmark} title="Not deployed">
      A poller has a cursor once it is deployed and has polled.
    </Empty>
  );
}
