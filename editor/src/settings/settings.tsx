import { type ReactNode, Suspense } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import { NotFound } from '../shell/not-found.tsx';
import { useHolds } from '../state/session.ts';
import { Loading } from '../ui/states.tsx';
import { SECTIONS } from './sections.ts';
import './settings.css';

export default function Settings({ tenant }: { tenant: string }): ReactNode {
  const [location] = useLocation();
  const holds = useHolds();
  const sections = SECTIONS.filter(({ needs = 'read_only' }) => holds(needs));
  const base = `/${tenant}/settings`;
  const chosen = location.split('/')[3];
  if (!chosen && sections[0]) return <Redirect to={`${base}/${sections[0].path}`} replace />;
  const section = sections.find(({ path }) => path === chosen);
  return (
    <div className="settings">
      <nav aria-label="Settings">
        {sections.map(({ path, title }) => (
          <Link key={path} href={`${base}/${path}`} aria-current={path === chosen ? 'page' : undefined}>
            {title}
          </Link>
        ))}
      </nav>
      <div className="page">
        <Suspense fallback={<Loading />}>{section ? <section.view tenant={tenant} /> : <NotFound />}</Suspense>
      </div>
    </div>
  );
}
