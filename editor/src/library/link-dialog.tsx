import { isName, NAME_RULE } from '@millrace/engine/model';
import type { LinkDirection } from '@millrace/engine/wire';
import { type ReactNode, useState } from 'react';
import { client, explain } from '../state/session.ts';
import { Dialog, SubmitOrCancel } from '../ui/dialog.tsx';
import { Field, Input, Select } from '../ui/field.tsx';
import { useAction } from '../ui/use-load.ts';

export const DEEDS = { to: 'Send to', from: 'Receive from' } as const;

export function LinkDialog({
  tenant,
  onSaved,
  onClose,
}: {
  tenant: string;
  onSaved(): void;
  onClose(): void;
}): ReactNode {
  const [direction, setDirection] = useState<LinkDirection>('to');
  const [other, setOther] = useState('');
  const [error, setError] = useState<string>();
  const { busy, run } = useAction((failure) => setError(explain(failure)));
  const agree = async (): Promise<void> => {
    if (!isName(other.trim())) return setError(NAME_RULE);
    await client.tenant(tenant).links.allow(direction, other.trim());
    onSaved();
    onClose();
  };
  return (
    <Dialog
      title="New link"
      onClose={onClose}
      onSubmit={() => run(agree)}
      actions={<SubmitOrCancel action="Agree" busy={busy} onCancel={onClose} />}
    >
      <Field label="Direction">
        {(props) => (
          <Select {...props} value={direction} onChange={({ target }) => setDirection(target.value as LinkDirection)}>
            <option value="to">{DEEDS.to}</option>
            <option value="from">{DEEDS.from}</option>
          </Select>
        )}
      </Field>
      <Field
        label="Other tenant"
        hint={`Its owner is not notified. Ask them to agree to a link with ${tenant}.`}
        error={error}
      >
        {(props) => <Input {...props} value={other} onChange={({ target }) => setOther(target.value)} />}
      </Field>
    </Dialog>
  );
}
