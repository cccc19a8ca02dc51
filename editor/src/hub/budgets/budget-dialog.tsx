import type { Budget } from '@millrace/engine/wire';
import { type ReactNode, useState } from 'react';
import { client } from '../../state/session.ts';
import { ActionDialog } from '../../ui/action-form.tsx';
import { TextField } from '../../ui/text-field.tsx';
import { MEASURES } from './measures.ts';

interface Props {
  tenant: string;
  existing?: Budget;
  taken: readonly string[];
  onSaved(): void;
  onClose(): void;
}

export function BudgetDialog({ tenant, existing, taken, onSaved, onClose }: Props): ReactNode {
  const [profile, setProfile] = useState(existing?.profile ?? '');
  const [typed, setTyped] = useState(
    Object.fromEntries(MEASURES.map(({ limit }) => [limit, String(existing?.[limit] ?? '')])),
  );
  const submit = async (): Promise<void> => {
    if (!existing && taken.includes(profile)) throw new Error('A budget has this name. Choose another.');
    await client.tenant(tenant).slo.putBudget(profile, {
      maxLagMs: Number(typed.maxLagMs),
      minThroughputRecordsPerSec: Number(typed.minThroughputRecordsPerSec),
      maxRetryRatePercent: Number(typed.maxRetryRatePercent),
      maxReplayRecoveryMs: Number(typed.maxReplayRecoveryMs),
    });
    onSaved();
    onClose();
  };
  return (
    <ActionDialog title={existing ? `Change ${profile}` : 'New budget'} action="Save" submit={submit} onClose={onClose}>
      {!existing && <TextField label="Name" required value={profile} onChange={setProfile} />}
      {MEASURES.map(({ limit, label }) => (
        <TextField
          key={limit}
          label={label}
          type="number"
          min={0}
          step="any"
          required
          value={typed[limit]}
          onChange={(value) => setTyped({ ...typed, [limit]: value })}
        />
      ))}
    </ActionDialog>
  );
}
