import { Search } from 'lucide-react';
import { type ReactNode, Suspense } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import { NotFound } from '../shell/not-found.tsx';
import { useHolds } from '../state/session.ts';
import { Loading } from '../ui/states.tsx';
import { hubPath } from './location.ts';
import { VIEWS } from './views.ts';
import '../settings/settings.css';
import './hub.css';

export default function Hub({ tenant }: { tenant: string }): ReactNode {
  const [location] = useLocation();
  const holds = useHolds();
  const views = VIEWS.filter(({ needs = 'read_only' }) => holds(needs));
  const chosen = location.split('/')[3];
  if (!chosen) return <Redirect to={hubPath(tenant, ['runs'])} replace />;
  const shown = views.find(({ path }) => path === chosen);
  return (
    <div className="settings hub">
      <nav aria-label="Hub">
        {views.map(({ path, title, icon: Icon }) => (
          <Link
            key={path}
            className="row"
            href={hubPath(tenant, [path])}
            aria-current={path === chosen ? 'page' : undefined}
          >
            <Icon />
            {title}
          </Link>
        ))}
        <Link className="row" href={`/${tenant}/traces`}>
          <Search />
          Trace search
        </Link>
      </nav>
      <div className="page">
        <Suspense fallback={<Loading />}>{shown ? <shown.view tenant={tenant} /> : <NotFound />}</Suspense>
      </div>
    </div>
  );
}
