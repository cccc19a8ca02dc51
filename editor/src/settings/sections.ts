import type { Role } from '@millrace/engine/wire';
import { lazy } from 'react';
import type { Screen } from '../shell/screens.ts';

export interface Section extends Screen {
  /** The least role that sees it. Default: `read_only`. */
  needs?: Role | 'operator';
}

/** Each is shown at `#/{tenant}/settings/{path}` and below. Its view is lazy, and starts with a `SectionHeader`. */
export const SECTIONS: readonly Section[] = [
  { path: 'people', title: 'People', needs: 'admin', view: lazy(() => import('../people/people.tsx')) },
  { path: 'keys', title: 'Keys', needs: 'admin', view: lazy(() => import('../people/keys.tsx')) },
  { path: 'secrets', title: 'Secrets', needs: 'user', view: lazy(() => import('./secrets.tsx')) },
  { path: 'audit', title: 'Audit log', needs: 'admin', view: lazy(() => import('../people/audit.tsx')) },
  { path: 'account', title: 'Your account', view: lazy(() => import('../people/account.tsx')) },
];
