import { FILE_LIMITS, parseNetworkFile } from '@millrace/engine/model';
import type { NetworkFile, Problem } from '@millrace/engine/wire';
import { type ReactNode, useState } from 'react';
import { askToFit } from '../canvas/graph.ts';
import { edit, useDraft } from '../state/draft.ts';
import { client, explain } from '../state/session.ts';
import { Dialog, SubmitOrCancel } from '../ui/dialog.tsx';
import { Field, Input, TextArea } from '../ui/field.tsx';
import { formatBytes } from '../ui/format.ts';
import { toast } from '../ui/toast.tsx';
import { useAction } from '../ui/use-load.ts';
import { ProblemList } from './problem-list.tsx';

export default function ImportDialog({ onClose }: { onClose(): void }): ReactNode {
  const [text, setText] = useState('');
  const [problems, setProblems] = useState<readonly Problem[]>([]);
  const { busy, run } = useAction((error) => setProblems([{ path: '', detail: explain(error) }]));
  const read = async (chosen: File): Promise<void> => {
    if (chosen.size > FILE_LIMITS.bytes)
      throw new Error(`The file is larger than ${formatBytes(FILE_LIMITS.bytes)}. Split it into smaller networks.`);
    setText(new TextDecoder('utf-8', { fatal: true }).decode(await chosen.arrayBuffer()));
    setProblems([]);
  };
  const submit = async (): Promise<void> => {
    const { tenant, network } = useDraft.getState();
    const found = await client.tenant(tenant).validate(text);
    setProblems(found);
    if (found.length > 0) return;
    const file = parseNetworkFile(text).value as NetworkFile;
    const isRenamed = file.name !== undefined && file.name !== network;
    edit(() => (isRenamed ? { ...file, name: network } : file));
    askToFit();
    toast(isRenamed ? `Imported "${file.name}" into the draft, as "${network}".` : 'Imported into the draft.');
    onClose();
  };
  return (
    <Dialog
      wide
      title="Import a network"
      onClose={onClose}
      onSubmit={() => run(submit)}
      actions={<SubmitOrCancel action="Import" busy={busy} disabled={text === ''} onCancel={onClose} />}
    >
      <p className="muted">It replaces the draft, and Undo brings that back. Nothing is deployed.</p>
      <div role="alert" hidden={problems.length === 0}>
        <ProblemList problems={problems} />
      </div>
      <Field label="File" hint="Saved as UTF-8.">
        {(props) => (
          <Input
            {...props}
            type="file"
            className="file-choice"
            accept=".yaml,.yml,.json"
            onChange={({ target }) => {
              const chosen = target.files?.[0];
              if (chosen) run(() => read(chosen));
            }}
          />
        )}
      </Field>
      <Field label="YAML or JSON">
        {(props) => (
          <TextArea
            {...props}
            className="mono"
            rows={8}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        )}
      </Field>
    </Dialog>
  );
}
