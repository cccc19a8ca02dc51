import type { ReactNode } from 'react';

export const SectionHeader = ({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}): ReactNode => (
  <div className="section-header">
    <div className="grow">
      <h1>{title}</h1>
      {children && <p className="muted">{children}</p>}
    </div>
    {action}
  </div>
);
