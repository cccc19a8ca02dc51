import type { SignedIn } from '@millrace/engine/wire';
import { type ComponentType, lazy, type ReactNode, useEffect, useState } from 'react';
import { navigate } from 'wouter/use-hash-location';
import { networkPath } from '../network/location.ts';
import { checkSession, client, useSession } from '../state/session.ts';
import { ActionForm } from '../ui/action-form.tsx';
import { Loading, Notice } from '../ui/states.tsx';
import { TextField } from '../ui/text-field.tsx';
import { toastError } from '../ui/toast.tsx';
import { Logo } from './logo.tsx';

/** The frame of a screen for someone who is not signed in yet. */
export const Door = ({ title, children }: { title: string; children: ReactNode }): ReactNode => (
  <main className="sign-in">
    <Logo />
    <div className="card stack">
      <h1>{title}</h1>
      {children}
    </div>
  </main>
);

/** Goes where a link leads, and takes the link out of the address and the browser's history. */
export async function enter({ landing }: SignedIn): Promise<void> {
  await checkSession();
  const path = landing?.network ? networkPath(landing.tenant, landing.network) : `/${landing?.tenant ?? ''}`;
  navigate(path, { replace: true });
}

export function SignIn(): ReactNode {
  const expired = useSession((session) => session.expired);
  const [email, setEmail] = useState('');
  const [password, setPassword] = useState('');
  const [key, setKey] = useState('');
  return (
    <Door title="Sign in">
      {expired && <Notice tone="warning">Your session has ended. Your drafts are kept.</Notice>}
      <ActionForm action="Sign in" submit={() => client.signIn({ email, password }).then(checkSession)}>
        <TextField
          label="Email"
          type="email"
          autoComplete="username"
          required
          autoFocus
          value={email}
          onChange={setEmail}
        />
        <TextField
          label="Password"
          hint="Forgotten it? Ask an admin for a reset link."
          type="password"
          autoComplete="current-password"
          required
          value={password}
          onChange={setPassword}
        />
      </ActionForm>
      <hr />
      <ActionForm secondary action="Continue" submit={() => client.signIn({ key: key.trim() }).then(checkSession)}>
        <TextField
          label="Key"
          hint="With no account, paste a key, or open the link that the server printed."
          type="password"
          required
          value={key}
          onChange={setKey}
        />
      </ActionForm>
    </Door>
  );
}

function LinkSignIn({ token }: { token: string }): ReactNode {
  useEffect(() => {
    client.signIn({ link: token }).then(enter, (error) => {
      toastError(error);
      navigate('/', { replace: true });
    });
  }, [token]);
  return <Loading />;
}

/** Each is shown at `#/{name}/{token}`. */
export const LINKS: ReadonlyMap<string, ComponentType<{ token: string }>> = new Map<
  string,
  ComponentType<{ token: string }>
>([
  ['sign-in', LinkSignIn],
  ['invitation', lazy(() => import('../people/invitation.tsx'))],
  ['reset-password', lazy(() => import('../people/reset-password.tsx'))],
]);
