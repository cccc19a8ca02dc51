import { UserRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-hash-location';
import { SectionHeader } from '../settings/section-header.tsx';
import { checkSession, client, useSession } from '../state/session.ts';
import { ActionForm } from '../ui/action-form.tsx';
import { Button } from '../ui/button.tsx';
import { confirm } from '../ui/dialog.tsx';
import { Empty } from '../ui/states.tsx';
import { TextField } from '../ui/text-field.tsx';
import { toast } from '../ui/toast.tsx';
import { useAction } from '../ui/use-load.ts';
import { NewPassword } from './new-password.tsx';
import './account.css';

function Name({ saved }: { saved: string }): ReactNode {
  const [name, setName] = useState(saved);
  const submit = async (): Promise<void> => {
    useSession.setState({ me: await client.account.rename(name) });
    toast('Your name is saved.');
  };
  return (
    <ActionForm secondary action="Save name" submit={submit}>
      <TextField label="Your name" autoComplete="name" maxLength={100} value={name} onChange={setName} />
    </ActionForm>
  );
}

function Password(): ReactNode {
  const [current, setCurrent] = useState('');
  const [password, setPassword] = useState('');
  const submit = async (): Promise<void> => {
    await client.account.changePassword({ current, password });
    setCurrent('');
    setPassword('');
    toast('Your password is changed, and your other sessions have ended.');
  };
  return (
    <ActionForm secondary action="Change password" submit={submit}>
      <TextField
        label="Current password"
        type="password"
        autoComplete="current-password"
        required
        value={current}
        onChange={setCurrent}
      />
      <NewPassword value={password} onChange={setPassword} />
    </ActionForm>
  );
}

export default function Account({ tenant }: { tenant: string }): ReactNode {
  const me = useSession((session) => session.me);
  const { busy, run } = useAction();
  if (!me?.email) {
    return (
      <>
        <SectionHeader title="Your account" />
        <Empty icon={UserRound} title="You are signed in with a key">
          An account, with a password and several tenants, starts with an invitation from an admin.
        </Empty>
      </>
    );
  }
  const leave = async (): Promise<void> => {
    const body =
      me.tenants?.length === 1
        ? 'It is your only tenant, so your account is deleted too.'
        : 'To come back, you need a new invitation.';
    if (!(await confirm({ title: `Leave ${tenant}?`, body, action: 'Leave', danger: true }))) return;
    await client.account.leave(tenant);
    await checkSession();
    navigate('/');
  };
  return (
    <>
      <SectionHeader
        title="Your account"
        action={
          <Button busy={busy} onClick={() => run(leave)}>
            Leave {tenant}…
          </Button>
        }
      >
        {me.email}, in every tenant that you belong to.
      </SectionHeader>
      <div className="card account-card">
        <Name saved={me.name ?? ''} />
      </div>
      <div className="card account-card">
        <Password />
      </div>
    </>
  );
}
