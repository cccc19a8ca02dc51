import { LogOut, Monitor, Moon, Sun, UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-hash-location';
import { signOut, useSession } from '../state/session.ts';
import { setTheme, useTheme } from '../state/theme.ts';
import { IconButton } from '../ui/button.tsx';
import { Menu } from '../ui/menu.tsx';
import { NavTabs } from '../ui/tabs.tsx';
import { toastError } from '../ui/toast.tsx';
import { Logo } from './logo.tsx';
import { SCREENS } from './screens.ts';
import { TenantSwitcher } from './tenants.tsx';

const THEMES = {
  system: { label: 'Match the system', icon: Monitor, run: () => setTheme('system') },
  light: { label: 'Light', icon: Sun, run: () => setTheme('light') },
  dark: { label: 'Dark', icon: Moon, run: () => setTheme('dark') },
};

export function TopBar({ tenant, section }: { tenant: string; section: string }): ReactNode {
  const me = useSession((session) => session.me);
  const theme = useTheme();
  return (
    <header className="top-bar">
      <Link href={`/${tenant}`}>
        <Logo />
      </Link>
      {tenant && (
        <>
          <span className="slash" />
          {me?.operator || me?.tenants ? <TenantSwitcher tenant={tenant} /> : <span className="tenant">{tenant}</span>}
          <NavTabs
            label="Main"
            current={`/${tenant}/${section}`}
            links={SCREENS.map(({ path, title }) => ({ path: `/${tenant}/${path}`, label: title }))}
          />
        </>
      )}
      <span className="grow" />
      {tenant && me?.email && (
        <IconButton
          icon={UserRound}
          label={`Your account: ${me.email}`}
          onClick={() => navigate(`/${tenant}/settings/account`)}
        />
      )}
      <Menu label="Theme" icon={THEMES[theme].icon} items={Object.values(THEMES)} />
      <IconButton icon={LogOut} label="Sign out" onClick={() => signOut().catch(toastError)} />
    </header>
  );
}
