import type { Role } from '@millrace/engine/wire';
import { lazy } from 'react';
import type { Screen } from '../shell/screens.ts';

export interface Section extends Screen {
  /** The least role that sees it. Default: `read_only`. */
  needs?: Role | 'operator';
}

/** Each is shown at `#/{tenant}/settings/{path}` and below. Its view is lazy, and starts with a `SectionHeader`. */
export const SECTIONS: readonly Section[] = [
  { path: 'secrets', title: 'Secrets', needs: 'user', view: lazy(() => import('./secrets.tsx')) },
];
