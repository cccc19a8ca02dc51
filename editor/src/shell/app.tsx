import { WifiOff } from 'lucide-react';
import { Component, type ReactNode, Suspense, useEffect } from 'react';
import { Router } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { checkSession, useSession } from '../state/session.ts';
import { Confirmations } from '../ui/dialog.tsx';
import { ErrorState, Loading, Notice } from '../ui/states.tsx';
import { Toasts } from '../ui/toast.tsx';
import { NotFound } from './not-found.tsx';
import { SCREENS } from './screens.ts';
import { LINKS, SignIn } from './sign-in.tsx';
import { Home } from './tenants.tsx';
import { TopBar } from './top-bar.tsx';

/** Catches a view that fails to draw, or whose code is gone after an upgrade. */
class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};
  static getDerivedStateFromError = (error: unknown): { error: unknown } => ({ error });
  override render(): ReactNode {
    return this.state.error ? (
      <ErrorState error={this.state.error} retry={() => location.reload()} />
    ) : (
      this.props.children
    );
  }
}

function Page(): ReactNode {
  const [path] = useHashLocation();
  const me = useSession((session) => session.me);
  const [, tenant = '', section = '', item = ''] = path.split('/');
  const screen = SCREENS.find((each) => each.path === section);
  const LinkScreen = section && !screen ? LINKS.get(tenant) : undefined;
  useEffect(() => {
    if (!LinkScreen) void checkSession();
  }, [LinkScreen]);
  useEffect(() => {
    document.title = [item, screen?.title, 'Millrace'].filter(Boolean).join(' · ');
  }, [item, screen]);

  if (LinkScreen) {
    return (
      <Boundary key={section}>
        <Suspense fallback={<Loading />}>
          <LinkScreen token={section} />
        </Suspense>
      </Boundary>
    );
  }
  if (me === undefined) return <Loading />;
  if (me === null) return <SignIn />;
  return (
    <>
      <TopBar tenant={tenant} section={section} />
      <main>
        <Boundary key={`${tenant}/${section}/${item}`}>
          <Suspense fallback={<Loading />}>
            {screen ? (
              <screen.view tenant={tenant} />
            ) : section ? (
              <NotFound />
            ) : (
              <Home tenant={tenant || me.tenant || me.tenants?.[0]?.name} />
            )}
          </Suspense>
        </Boundary>
      </main>
    </>
  );
}

export function App(): ReactNode {
  const offline = useSession((session) => session.offline);
  return (
    <Router hook={useHashLocation}>
      {offline && (
        <Notice tone="warning" icon={WifiOff}>
          Connection lost. Reconnecting… Your drafts are kept in this browser.
        </Notice>
      )}
      <Page />
      <Confirmations />
      <Toasts />
    </Router>
  );
}
