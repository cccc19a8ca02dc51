import {
  ArrowLeftRight,
  Box,
  Braces,
  Clock,
  Code,
  Database,
  FileText,
  Funnel,
  GitFork,
  Globe,
  LogIn,
  LogOut,
  type LucideIcon,
  Plug,
  Shuffle,
  Split,
  Timer,
  Workflow,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { nodeType } from '../state/node-types.ts';

/** By a type's `icon`, or failing that its `category`, so a new type needs no line here. */
const ICONS: Record<string, LucideIcon> = {
  'arrow-left-right': ArrowLeftRight,
  braces: Braces,
  clock: Clock,
  code: Code,
  database: Database,
  file: FileText,
  filter: Funnel,
  'git-fork': GitFork,
  globe: Globe,
  plug: Plug,
  split: Split,
  timer: Timer,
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
