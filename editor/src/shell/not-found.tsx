import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Empty } from '../ui/states.tsx';

export const NotFound = (): ReactNode => (
  <Empty
    icon={Compass}
    title="There is nothing here"
    action={
      <Link className="button" href="/">
        Go to networks
      </Link>
    }
  >
    It may have been deleted, or the address may be mistyped.
  </Empty>
);
