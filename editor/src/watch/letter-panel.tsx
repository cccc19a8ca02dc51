import type { DeadLetter } from '@millrace/engine/wire';
import { Pencil, RotateCw, Trash2, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-hash-location';
import { pathTo } from '../network/location.ts';
import { networkApi, useDraft } from '../state/draft.ts';
import { useCanWrite } from '../state/session.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Field, TextArea } from '../ui/field.tsx';
import { formatTime, plural } from '../ui/format.ts';
import { Loaded } from '../ui/states.tsx';
import { useAction, useLoad } from '../ui/use-load.ts';
import { Cause } from './cause.tsx';
import { deleteLetters, type LetterAction, replayLetters } from './letter-actions.ts';
import { Message } from './message.tsx';

function BodyEditor({ id, body, onDone }: { id: string; body: string; onDone(): void }): ReactNode {
  const [text, setText] = useState(body);
  const { busy, run } = useAction();
  // A text area turns every line ending into LF, which formats such as HL7 do not allow.
  const ending = /\r\n?|\n/.exec(body)?.[0] ?? '\n';
  const save = (): Promise<void> => networkApi().deadLetters.edit(id, { body: text }).then(onDone);
  return (
    <>
      <Field label="Body">
        {(props) => (
          <TextArea
            {...props}
            autoFocus
            className="mono"
            rows={10}
            defaultValue={body}
            onChange={({ target }) => setText(target.value.replaceAll('\n', ending))}
          />
        )}
      </Field>
      <div className="row">
        <Button variant="primary" busy={busy} onClick={() => run(save)}>
          Save
        </Button>
        <Button onClick={onDone}>Cancel</Button>
      </div>
    </>
  );
}

interface LetterProps {
  letter: DeadLetter;
  reload(): void;
  act(action: LetterAction): void;
}

function Letter({ letter: { id, from, to, failure, attempts, message }, reload, act }: LetterProps): ReactNode {
  const canWrite = useCanWrite();
  const dirty = useDraft((draft) => draft.dirty);
  const [isEditing, setEditing] = useState(false);
  const stopEditing = (): void => {
    setEditing(false);
    reload();
  };
  return (
    <div className="edge-summary stack">
      <p className="muted">
        {from} → {to} · {plural(attempts, 'attempt')} · {formatTime(failure.at)}
      </p>
      <Cause failure={failure} node={to} tone="danger" />
      {isEditing ? (
        <BodyEditor id={id} body={message.body ?? ''} onDone={stopEditing} />
      ) : (
        <Message message={message} />
      )}
      {canWrite && !isEditing && (
        <>
          <div className="row">
            <Button variant="primary" icon={RotateCw} onClick={() => act(replayLetters)}>
              Replay
            </Button>
            {!message.bulk && (
              <Button icon={Pencil} onClick={() => setEditing(true)}>
                Edit
              </Button>
            )}
            <span className="grow" />
            <Button variant="ghost" icon={Trash2} onClick={() => act(deleteLetters)}>
              Delete
            </Button>
          </div>
          {dirty && (
            <p className="field-hint">A replay runs what is deployed. Deploy first if your draft has the fix.</p>
          )}
        </>
      )}
    </div>
  );
}

export function LetterPanel({ id, act }: { id: string; act: LetterProps['act'] }): ReactNode {
  const load = useLoad(() => networkApi().deadLetters.get(id), [id]);
  const close = (): void => navigate(pathTo('dead-letters'));
  return (
    <aside className="inspector" aria-label="Dead letter">
      <IconButton className="inspector-close" icon={X} label="Close the dead letter" onClick={close} />
      <header className="inspector-header">
        <h2>Dead letter</h2>
      </header>
      <Loaded load={load}>{(letter) => <Letter letter={letter} reload={load.reload} act={act} />}</Loaded>
    </aside>
  );
}
