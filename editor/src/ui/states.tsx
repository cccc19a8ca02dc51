import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { explain } from '../state/session.ts';
import type { Tone } from './badge.tsx';
import { Button } from './button.tsx';
import type { Load } from './use-load.ts';

export const Empty = ({
  icon: Icon,
  title,
  children,
  action,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}): ReactNode => (
  <div className="state">
    <span className="state-icon">
      <Icon />
    </span>
    <h2>{title}</h2>
    {children && <p className="muted">{children}</p>}
    {action}
  </div>
);

export const Loading = (): ReactNode => (
  <div className="state loading muted" role="status">
    <LoaderCircle className="spin" />
    Loading…
  </div>
);

export const ErrorState = ({ error, retry }: { error: unknown; retry?(): void }): ReactNode => (
  <Empty
    icon={CircleAlert}
    title="This could not be loaded"
    action={retry && <Button onClick={retry}>Try again</Button>}
  >
    {explain(error)}
  </Empty>
);

export const Notice = ({
  tone,
  icon: Icon = CircleAlert,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}): ReactNode => (
  <div className="notice" data-tone={tone} role={tone === 'danger' ? 'alert' : 'status'}>
    <Icon />
    <div className="grow">{children}</div>
  </div>
);

export function Loaded<Data>({ load, children }: { load: Load<Data>; children(data: Data): ReactNode }): ReactNode {
  if (load.error) return <ErrorState error={load.error} retry={load.reload} />;
  return load.data === undefined ? <Loading /> : children(load.data);
}
