import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { pathTo } from '../network/location.ts';

/** A tracking id of the open network, which leads to its trace. */
export const TraceLink = ({ id }: { id: string }): ReactNode => (
  <Link className="mono truncate" href={pathTo('traces', id)} title="Open its trace">
    {id}
  </Link>
);
