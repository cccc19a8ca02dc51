import {
  ArrowLeftRight,
  Bell,
  Box,
  Braces,
  Clock,
  Cloud,
  Code,
  Database,
  FileText,
  Folder,
  Funnel,
  GitFork,
  Globe,
  Layers,
  ListChecks,
  LogIn,
  LogOut,
  type LucideIcon,
  Merge,
  Plug,
  Server,
  Shuffle,
  Split,
  Timer,
  Webhook,
  Workflow,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { nodeType } from '../state/node-types.ts';

/** By a type's `icon`, or failing that its `category`, so a new type needs no line here. */
const ICONS: Record<string, LucideIcon> = {
  'arrow-left-right': ArrowLeftRight,
  bell: Bell,
  braces: Braces,
  clock: Clock,
  cloud: Cloud,
  code: Code,
  database: Database,
  file: FileText,
  filter: Funnel,
  folder: Folder,
  'git-fork': GitFork,
  globe: Globe,
  layers: Layers,
  'list-checks': ListChecks,
  merge: Merge,
  plug: Plug,
  server: Server,
  split: Split,
  timer: Timer,
  webhook: Webhook,
  workflow: Workflow,
  source: LogIn,
  transform: Shuffle,
  route: Split,
  sink: LogOut,
  exchange: ArrowLeftRight,
};

/** A CSS colour. */
export const nodeColor = (type: string): string => `var(--kind-${nodeType(type)?.category}, var(--text-muted))`;

export function NodeIcon({ type }: { type: string }): ReactNode {
  const { icon = '', category = '' } = nodeType(type) ?? {};
  const Icon = ICONS[icon] ?? ICONS[category] ?? Box;
  return (
    <span className="node-icon" style={{ color: nodeColor(type) }}>
      <Icon />
    </span>
  );
}
