import type { TenantChange } from '@millrace/engine/wire';
import { Pause, Play, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { client } from '../state/session.ts';
import { ActionDialog } from '../ui/action-form.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/dialog.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { TextField } from '../ui/text-field.tsx';
import { toast } from '../ui/toast.tsx';
import { useAction, useLoad } from '../ui/use-load.ts';
import { OperatorForm } from './operator-form.tsx';
import { SectionHeader } from './section-header.tsx';
import './tenant.css';

function DeleteDialog({ tenant, onClose }: { tenant: string; onClose(): void }): ReactNode {
  const [typed, setTyped] = useState('');
  const [, navigate] = useLocation();
  const submit = async (): Promise<void> => {
    if (typed !== tenant) throw new Error(`Type ${tenant} to confirm.`);
    const { erased } = await client.tenants.delete(tenant);
    toast(`Deleted ${tenant}.${erased ? '' : ' Some of its data is out of reach, and is erased when it comes back.'}`);
    navigate('/');
  };
  return (
    <ActionDialog title={`Delete ${tenant}?`} action="Delete for good" submit={submit} onClose={onClose}>
      <p>This erases all of its networks, messages, files, secrets and keys. It cannot be undone.</p>
      <TextField label="The tenant's name" value={typed} onChange={setTyped} />
    </ActionDialog>
  );
}

export default function Operator({ tenant }: { tenant: string }): ReactNode {
  const load = useLoad(() => client.tenants.get(tenant), [tenant]);
  const [deleting, setDeleting] = useState(false);
  const { busy, run } = useAction();
  const suspended = load.data?.suspended;

  const change = async (wanted: TenantChange, done: string): Promise<void> => {
    await client.tenants.change(tenant, wanted);
    toast(`${done} ${tenant}.`);
    load.reload();
  };
  const toggle = async (): Promise<void> => {
    if (suspended) return change({ suspended: false }, 'Resumed');
    const body = 'Its networks stop, and its senders and consumers are refused. Its messages are kept.';
    if (await confirm({ title: `Suspend ${tenant}?`, body, action: 'Suspend it', danger: true })) {
      await change({ suspended: true }, 'Suspended');
    }
  };
  const actions = load.data && (
    <div className="row">
      <Button icon={suspended ? Play : Pause} busy={busy} onClick={() => run(toggle)}>
        {suspended ? 'Resume' : 'Suspend'}
      </Button>
      <Button variant="danger" icon={Trash2} onClick={() => setDeleting(true)}>
        Delete
      </Button>
    </div>
  );

  return (
    <>
      <SectionHeader title="Operator" action={actions}>
        What this tenant may use and reach. {load.data?.redis && `Its state is on ${load.data.redis}.`}
      </SectionHeader>
      {suspended && <Notice tone="warning">This tenant is suspended.</Notice>}
      <Loaded load={load}>
        {(settings) => (
          <OperatorForm
            key={JSON.stringify([settings.quota, settings.egress, settings.grants])}
            settings={settings}
            save={(wanted) => change(wanted, 'Saved')}
          />
        )}
      </Loaded>
      {deleting && <DeleteDialog tenant={tenant} onClose={() => setDeleting(false)} />}
    </>
  );
}
