import { type ComponentType, lazy } from 'react';
import { Networks } from '../networks/networks.tsx';

export interface Screen {
  /** It is shown at `#/{tenant}/{path}` and below. */
  path: string;
  title: string;
  /** Wrap it in `lazy` unless the first page needs it. */
  view: ComponentType<{ tenant: string }>;
}

/** The top bar's links, in order. */
export const SCREENS: readonly Screen[] = [
  { path: 'networks', title: 'Networks', view: Networks },
  { path: 'hub', title: 'Hub', view: lazy(() => import('../hub/hub.tsx')) },
  { path: 'traces', title: 'Traces', view: lazy(() => import('../traces/search.tsx')) },
  { path: 'settings', title: 'Settings', view: lazy(() => import('../settings/settings.tsx')) },
];
