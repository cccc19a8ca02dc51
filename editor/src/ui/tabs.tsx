import { type KeyboardEvent, type ReactNode, useId } from 'react';
import { Link } from 'wouter';

/** Tabs that are pages, each with its own URL. */
export const NavTabs = ({
  label,
  links,
  current,
}: {
  label: string;
  links: { path: string; label: ReactNode }[];
  current: string;
}): ReactNode => (
  <nav className="tabs" aria-label={label}>
    {links.map((link) => (
      <Link key={link.path} href={link.path} aria-current={link.path === current ? 'page' : undefined}>
        {link.label}
      </Link>
    ))}
  </nav>
);

interface TabsProps<Id> {
  label: string;
  tabs: readonly { id: Id; label: ReactNode }[];
  value: Id;
  onChange(id: Id): void;
  children: ReactNode;
}

/** Tabs within a panel. `children` is the chosen tab's content. */
export function Tabs<Id extends string>({ label, tabs, value, onChange, children }: TabsProps<Id>): ReactNode {
  const prefix = useId();
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && tabs.at((tabs.findIndex(({ id }) => id === value) + step) % tabs.length);
    if (!next) return;
    onChange(next.id);
    document.getElementById(prefix + next.id)?.focus();
  };
  return (
    <>
      <div className="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <button
            key={tab.id}
            id={prefix + tab.id}
            type="button"
            role="tab"
            aria-selected={tab.id === value}
            tabIndex={tab.id === value ? 0 : -1}
            onClick={() => onChange(tab.id)}
          >
            {tab.label}
          </button>
        ))}
      </div>
      <div className="tab-panel" role="tabpanel" aria-labelledby={prefix + value}>
        {children}
      </div>
    </>
  );
}
