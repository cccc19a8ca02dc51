import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { Link } from 'wouter';

export const BackLink = ({ href, children }: { href: string; children: ReactNode }): ReactNode => (
  <Link className="row back-link" href={href}>
    <ArrowLeft />
    {children}
  </Link>
);

export function Panel({
  title,
  badge,
  aside,
  children,
}: {
  title: string;
  badge?: ReactNode;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <section className="card hub-panel" aria-labelledby={id}>
      <div className="row">
        <h2 id={id}>{title}</h2>
        {badge}
        <span className="grow" />
        {aside}
      </div>
      {children}
    </section>
  );
}

/** Labelled values, side by side. One that is empty shows a dash. */
export const Facts = ({ facts }: { facts: Record<string, ReactNode> }): ReactNode => (
  <dl className="hub-facts">
    {Object.entries(facts).map(([label, value]) => (
      <div key={label}>
        <dt>{label}</dt>
        <dd>{value || value === 0 ? value : '–'}</dd>
      </div>
    ))}
  </dl>
);
