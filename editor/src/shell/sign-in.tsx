import { type ReactNode, useEffect, useState } from 'react';
import { navigate } from 'wouter/use-hash-location';
import { networkPath } from '../network/location.ts';
import { checkSession, client, explain, useSession } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { Field, Input } from '../ui/field.tsx';
import { Loading, Notice } from '../ui/states.tsx';
import { toastError } from '../ui/toast.tsx';
import { useAction } from '../ui/use-load.ts';
import { Logo } from './logo.tsx';

export function SignIn(): ReactNode {
  const expired = useSession((session) => session.expired);
  const [key, setKey] = useState('');
  const [error, setError] = useState<string>();
  const { busy, run } = useAction((failure) => setError(explain(failure)));
  return (
    <main className="sign-in">
      <Logo />
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          run(() => client.signIn({ key: key.trim() }).then(checkSession));
        }}
      >
        <h1>Sign in</h1>
        {expired && <Notice tone="warning">Your session has ended. Your drafts are kept.</Notice>}
        <p className="muted">Open the link that the server printed when it started, or paste a key.</p>
        <Field label="Key" error={error}>
          {(props) => (
            <Input
              {...props}
              type="password"
              required
              autoFocus
              value={key}
              onChange={({ target }) => setKey(target.value)}
            />
          )}
        </Field>
        <Button type="submit" variant="primary" busy={busy}>
          Sign in
        </Button>
      </form>
    </main>
  );
}

/** Spends the link, and takes it out of the address and the browser's history. */
export function LinkSignIn({ link }: { link: string }): ReactNode {
  useEffect(() => {
    const enter = async (): Promise<string> => {
      const { landing } = await client.signIn({ link });
      await checkSession();
      return landing?.network ? networkPath(landing.tenant, landing.network) : `/${landing?.tenant ?? ''}`;
    };
    void enter()
      .catch(toastError)
      .then((path) => navigate(path ?? '/', { replace: true }));
  }, [link]);
  return <Loading />;
}
