import {
  Activity,
  ChartLine,
  FileCheck,
  Gauge,
  ListChecks,
  type LucideIcon,
  ShieldCheck,
  Waypoints,
  Webhook,
} from 'lucide-react';
import { lazy } from 'react';
import type { Section } from '../settings/sections.ts';

/** Each is shown at `#/{tenant}/hub/{path}` and below. */
export const VIEWS: readonly (Section & { icon: LucideIcon })[] = [
  { path: 'runs', title: 'Runs', icon: ListChecks, view: lazy(() => import('./runs/runs.tsx')) },
  { path: 'metrics', title: 'Metrics', icon: ChartLine, view: lazy(() => import('./metrics.tsx')) },
  { path: 'traffic', title: 'Traffic', icon: Activity, view: lazy(() => import('./traffic.tsx')) },
  { path: 'lineage', title: 'Lineage', icon: Waypoints, view: lazy(() => import('./lineage/lineage.tsx')) },
  { path: 'quality', title: 'Quality', icon: ShieldCheck, view: lazy(() => import('./quality.tsx')) },
  { path: 'contracts', title: 'Contracts', icon: FileCheck, view: lazy(() => import('./contracts/contracts.tsx')) },
  { path: 'budgets', title: 'Budgets', icon: Gauge, view: lazy(() => import('./budgets/budgets.tsx')) },
  {
    path: 'webhooks',
    title: 'Webhooks',
    icon: Webhook,
    needs: 'user',
    view: lazy(() => import('./webhooks/webhooks.tsx')),
  },
];
