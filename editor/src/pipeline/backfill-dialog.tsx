import { PIPELINE_LIMITS } from '@millrace/engine/model';
import { type ReactNode, useState } from 'react';
import { networkApi } from '../state/draft.ts';
import { ActionDialog } from '../ui/action-form.tsx';
import { formatCount, plural } from '../ui/format.ts';
import { TextField } from '../ui/text-field.tsx';
import { toast } from '../ui/toast.tsx';

export function BackfillDialog({ node, onClose }: { node: string; onClose(): void }): ReactNode {
  const [from, setFrom] = useState('');
  const [to, setTo] = useState('');
  const submit = async (): Promise<void> => {
    const { runs } = await networkApi().node(node).backfill({ from: from.trim(), to: to.trim() });
    onClose();
    toast(`Queued ${plural(runs.length, 'run')}.`);
  };
  return (
    <ActionDialog title={`Backfill ${node}`} action="Start the runs" submit={submit} onClose={onClose}>
      <p>
        The deployed steps run once for each partition in the range, which may hold up to{' '}
        {formatCount(PIPELINE_LIMITS.backfill)}.
      </p>
      <TextField
        label="From"
        hint="A month (2026-03), a day (2026-03-31), an hour (2026-03-31T23) or a whole number."
        required
        value={from}
        onChange={setFrom}
      />
      <TextField label="To" hint="Written alike, and included." required value={to} onChange={setTo} />
    </ActionDialog>
  );
}
