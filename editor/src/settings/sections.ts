import type { Role } from '@millrace/engine/wire';
import { lazy } from 'react';
import type { Screen } from '../shell/screens.ts';

export interface Section extends Screen {
  /** The least role that sees it. Default: `read_only`. */
  needs?: Role | 'operator';
}

/** Each is shown at `#/{tenant}/settings/{path}` and below. Its view is lazy, and starts with a `SectionHeader`. */
export const SECTIONS: readonly Section[] = [
  { path: 'types', title: 'Message types', view: lazy(() => import('../library/types.tsx')) },
  { path: 'functions', title: 'Functions', view: lazy(() => import('../library/functions.tsx')) },
  { path: 'config', title: 'Config', view: lazy(() => import('../library/config.tsx')) },
  { path: 'links', title: 'Links', view: lazy(() => import('../library/links.tsx')) },
  { path: 'people', title: 'People', needs: 'admin', view: lazy(() => import('../people/people.tsx')) },
  { path: 'keys', title: 'Keys', needs: 'admin', view: lazy(() => import('../people/keys.tsx')) },
  { path: 'secrets', title: 'Secrets', needs: 'user', view: lazy(() => import('./secrets.tsx')) },
  { path: 'usage', title: 'Usage', view: lazy(() => import('./usage.tsx')) },
  { path: 'operator', title: 'Operator', needs: 'operator', view: lazy(() => import('./operator.tsx')) },
  { path: 'audit', title: 'Audit log', needs: 'admin', view: lazy(() => import('../people/audit.tsx')) },
  { path: 'account', title: 'Your account', view: lazy(() => import('../people/account.tsx')) },
];
