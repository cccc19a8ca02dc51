import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { Door, enter } from '../shell/sign-in.tsx';
import { client, explain } from '../state/session.ts';
import { ActionForm } from '../ui/action-form.tsx';
import { Loading, Notice } from '../ui/states.tsx';
import { TextField } from '../ui/text-field.tsx';
import { useLoad } from '../ui/use-load.ts';
import { PASSWORD_HINT } from './new-password.tsx';
import { ROLES } from './roles.tsx';

export default function Invitation({ token }: { token: string }): ReactNode {
  const { data: offer, error } = useLoad(() => client.account.inspectInvitation(token), [token]);
  const [name, setName] = useState('');
  const [password, setPassword] = useState('');
  if (error) {
    return (
      <Door title="Invitation">
        <Notice tone="danger">{explain(error)}</Notice>
        <Link href="/">Go to the editor</Link>
      </Door>
    );
  }
  if (!offer) return <Loading />;
  return (
    <Door title={`Join ${offer.tenant}`}>
      <p className="muted">
        <strong>{ROLES[offer.role].title}.</strong> {ROLES[offer.role].may}
      </p>
      <ActionForm action="Join" submit={() => client.account.acceptInvitation({ token, name, password }).then(enter)}>
        <TextField label="Email" autoComplete="username" readOnly value={offer.email} />
        <TextField
          label="Your name"
          hint="Only for a new account."
          autoComplete="name"
          autoFocus
          maxLength={100}
          value={name}
          onChange={setName}
        />
        <TextField
          label="Password"
          hint={`Your account's, if you have one here. Otherwise choose one. ${PASSWORD_HINT}`}
          type="password"
          autoComplete="new-password"
          required
          value={password}
          onChange={setPassword}
        />
      </ActionForm>
    </Door>
  );
}
