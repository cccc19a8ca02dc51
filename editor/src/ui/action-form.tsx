import { type ReactNode, useState } from 'react';
import { explain } from '../state/session.ts';
import { Button } from './button.tsx';
import { Dialog, SubmitOrCancel } from './dialog.tsx';
import { Notice } from './states.tsx';
import { useAction } from './use-load.ts';

interface Props {
  /** The button's label. */
  action: string;
  children: ReactNode;
  /** What it throws is shown under the fields. */
  submit(): Promise<unknown>;
}

function useSubmit(submit: Props['submit']): { busy: boolean; failure: ReactNode; start(): void } {
  const [error, setError] = useState<string>();
  const { busy, run } = useAction((failure) => setError(explain(failure)));
  const start = (): void => {
    setError(undefined);
    run(submit);
  };
  return { busy, start, failure: error && <Notice tone="danger">{error}</Notice> };
}

export function ActionForm({ action, secondary, children, submit }: Props & { secondary?: boolean }): ReactNode {
  const { busy, failure, start } = useSubmit(submit);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        start();
      }}
    >
      {children}
      {failure}
      <Button type="submit" variant={secondary ? undefined : 'primary'} busy={busy}>
        {action}
      </Button>
    </form>
  );
}

export function ActionDialog({
  title,
  action,
  children,
  submit,
  onClose,
}: Props & { title: string; onClose(): void }): ReactNode {
  const { busy, failure, start } = useSubmit(submit);
  return (
    <Dialog
      title={title}
      onClose={onClose}
      onSubmit={start}
      actions={<SubmitOrCancel action={action} busy={busy} onCancel={onClose} />}
    >
      {children}
      {failure}
    </Dialog>
  );
}
