import { isName, NAME_RULE } from '@millrace/engine/model';
import { type ReactNode, useState } from 'react';
import { explain } from '../state/session.ts';
import { Dialog, SubmitOrCancel } from './dialog.tsx';
import { Field, Input } from './field.tsx';
import { useAction } from './use-load.ts';

/** Asks for the name of something new. What `create` throws is shown under the field. */
export function NameDialog({
  title,
  suggestion = '',
  create,
  onClose,
}: {
  title: string;
  suggestion?: string;
  create(name: string): Promise<void>;
  onClose(): void;
}): ReactNode {
  const [name, setName] = useState(suggestion);
  const [error, setError] = useState<string>();
  const { busy, run } = useAction((failure) => setError(explain(failure)));
  const submit = (): void => (isName(name.trim()) ? run(() => create(name.trim())) : setError(NAME_RULE));
  return (
    <Dialog
      title={title}
      onClose={onClose}
      onSubmit={submit}
      actions={<SubmitOrCancel action="Create" busy={busy} onCancel={onClose} />}
    >
      <Field label="Name" hint="It becomes part of URLs, so use no spaces." error={error}>
        {(props) => <Input {...props} value={name} onChange={({ target }) => setName(target.value)} />}
      </Field>
    </Dialog>
  );
}
