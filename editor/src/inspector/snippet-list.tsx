import { KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useDraft } from '../state/draft.ts';
import { client, SERVER_URL, useCanWrite } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/field.tsx';
import { MessageBody } from '../ui/message-body.tsx';
import { Notice } from '../ui/states.tsx';
import { useAction } from '../ui/use-load.ts';
import { curlSnippets, type SnippetPlace, typeScriptSnippets } from './snippets.ts';

export function SnippetList(
  props: Pick<SnippetPlace, 'node' | 'sends' | 'receives' | 'body'> & { deployed: boolean },
): ReactNode {
  const { tenant, network } = useDraft.getState();
  const [language, setLanguage] = useState('curl');
  const [key, setKey] = useState<string>();
  const canWrite = useCanWrite();
  const { busy, run } = useAction();
  const place = { ...props, url: SERVER_URL, tenant, network, key };
  const makeKey = async (): Promise<void> =>
    setKey((await client.tenant(tenant).keys.create({ network, node: props.node })).key);
  return (
    <section className="stack snippets" aria-label="From a program">
      <div className="row">
        <h3 className="grow">From a program</h3>
        <Select aria-label="Language" value={language} onChange={({ target }) => setLanguage(target.value)}>
          <option>curl</option>
          <option>TypeScript</option>
        </Select>
      </div>
      {key ? (
        <Notice tone="success" icon={KeyRound}>
          The snippets now hold a key for this node alone. Copy it before you leave: it is not shown again.
        </Notice>
      ) : (
        <div className="row">
          <p className="field-hint grow">Set MILLRACE_KEY, or make a key that works for this node alone.</p>
          <Button icon={KeyRound} busy={busy} disabled={!props.deployed || !canWrite} onClick={() => run(makeKey)}>
            Make a key
          </Button>
        </div>
      )}
      {(language === 'curl' ? curlSnippets : typeScriptSnippets)(place).map(([title, text]) => (
        <div key={title} className="field">
          <span className="form-label">{title}</span>
          <MessageBody body={text} />
        </div>
      ))}
      {language !== 'curl' && (
        <p className="field-hint">
          Save it as <code>main.mts</code> where millrace is installed, and run <code>npx tsx main.mts</code>.
        </p>
      )}
    </section>
  );
}
