import { Info, Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { networkApi, useDraft } from '../state/draft.ts';
import { useDeployedName } from '../state/live.ts';
import { useCanWrite } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { Field, TextArea } from '../ui/field.tsx';
import { Notice } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import { useAction } from '../ui/use-load.ts';
import { SnippetList } from './snippet-list.tsx';
import { TakeBox } from './take-box.tsx';

const EXAMPLE = '{"hello":"world"}';

export function ExternalPanel({ name }: { name: string }): ReactNode {
  const deployed = useDeployedName(name);
  const sends = useDraft(({ file }) => (file.edges ?? []).some(({ from }) => from === name));
  const receives = useDraft(({ file }) => (file.edges ?? []).some(({ to }) => to === name));
  const disabled = !useCanWrite() || !deployed;
  const [body, setBody] = useState('');
  const { busy, run } = useAction();
  const send = async (): Promise<void> => {
    await networkApi().node(deployed).send(body);
    toast('Message sent.');
  };
  if (!sends && !receives) return <Notice icon={Info}>Draw a wire from this node to send, or to it to receive.</Notice>;
  return (
    <>
      {!deployed && <Notice icon={Info}>Deploy the network to use this node.</Notice>}
      {sends && (
        <div className="stack">
          <Field label="Message to send">
            {(props) => (
              <TextArea
                {...props}
                className="mono"
                value={body}
                placeholder={EXAMPLE}
                onChange={({ target }) => setBody(target.value)}
              />
            )}
          </Field>
          <Button
            className="form-add"
            variant="primary"
            icon={Send}
            busy={busy}
            disabled={disabled || body === ''}
            onClick={() => run(send)}
          >
            Send
          </Button>
        </div>
      )}
      {receives && <TakeBox deployed={deployed} disabled={disabled} />}
      <SnippetList
        node={deployed || name}
        deployed={deployed !== ''}
        sends={sends}
        receives={receives}
        body={body !== '' && body.length < 2000 ? body : EXAMPLE}
      />
    </>
  );
}
