import { Inbox, MailX, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { fileToTry } from '../pipeline/step-fields.ts';
import { useCommand } from '../state/commands.ts';
import { networkApi } from '../state/draft.ts';
import { useDeployedName } from '../state/live.ts';
import { explain, useCanWrite } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { Field, Switch, TextArea } from '../ui/field.tsx';
import { Notice } from '../ui/states.tsx';
import { useAction } from '../ui/use-load.ts';
import type { NodeProps } from './node-form.tsx';
import { fitsGrid, RouterGrid } from './router-grid.tsx';
import { DeadLetterPicker, RecentPicker } from './sample-picker.tsx';
import { TrialResult } from './trial-result.tsx';
import { type Sample, useBench } from './trials.ts';

export function TryIt({ name, node }: NodeProps): ReactNode {
  const [{ sample, tried }, setBench] = useBench(name);
  const deployed = useDeployedName(name);
  const canWrite = useCanWrite();
  const [allowFetch, setAllowFetch] = useState(false);
  const [picking, setPicking] = useState<'recent' | 'dead'>();
  const [refusal, setRefusal] = useState<string>();
  const { busy, run } = useAction((error) => {
    setBench({ tried: undefined });
    setRefusal(explain(error));
  });
  const attempt = (): void =>
    run(async () => {
      const trial = await networkApi().try({ file: fileToTry(), node: name, message: sample, allowFetch });
      setRefusal(undefined);
      setBench({ tried: { node, trial } });
    });
  useCommand({
    title: 'Try this node',
    shortcut: 'mod+enter',
    whileTyping: true,
    disabled: busy || !canWrite,
    run: attempt,
  });
  const Picker = picking === 'recent' ? RecentPicker : DeadLetterPicker;
  const pick = (picked: Sample): void => {
    setBench({ sample: picked, tried: undefined });
    setPicking(undefined);
  };
  return (
    <>
      <div className="stack">
        <Field label="Sample message" hint="It runs through your draft. Nothing is sent or stored.">
          {(props) => (
            <TextArea
              {...props}
              className="mono"
              value={sample.body}
              placeholder='{"total": 250}'
              onChange={({ target }) => setBench({ sample: { ...sample, body: target.value } })}
            />
          )}
        </Field>
        <div className="row">
          <Button variant="primary" icon={Play} busy={busy} disabled={!canWrite} onClick={attempt}>
            Run
          </Button>
          <span className="grow" />
          <Button icon={Inbox} disabled={!deployed} onClick={() => setPicking('recent')}>
            Recent message
          </Button>
          <Button icon={MailX} disabled={!deployed} onClick={() => setPicking('dead')}>
            Dead letter
          </Button>
        </div>
        <Switch label="Allow real network calls" checked={allowFetch} onChange={setAllowFetch} />
      </div>
      {picking && <Picker deployed={deployed} onPick={pick} onClose={() => setPicking(undefined)} />}
      {refusal && <Notice tone="danger">{refusal}</Notice>}
      {fitsGrid(node) && <RouterGrid name={name} node={node} />}
      {tried && <TrialResult trial={tried.trial} stale={tried.node !== node} />}
    </>
  );
}
