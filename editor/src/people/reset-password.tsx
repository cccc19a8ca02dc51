import { type ReactNode, useState } from 'react';
import { Door, enter } from '../shell/sign-in.tsx';
import { client } from '../state/session.ts';
import { ActionForm } from '../ui/action-form.tsx';
import { NewPassword } from './new-password.tsx';

export default function ResetPassword({ token }: { token: string }): ReactNode {
  const [password, setPassword] = useState('');
  return (
    <Door title="Choose a password">
      <p className="muted">This signs you in here, and out everywhere else.</p>
      <ActionForm action="Set password" submit={() => client.account.resetPassword({ token, password }).then(enter)}>
        <NewPassword value={password} onChange={setPassword} />
      </ActionForm>
    </Door>
  );
}
