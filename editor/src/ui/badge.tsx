import { Activity, Hourglass, type LucideIcon, OctagonX, Pause, PencilLine, RotateCw, WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'accent' | 'success' | 'warning' | 'danger';

export const Badge = ({
  tone,
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}): ReactNode => (
  <span className="badge" data-tone={tone}>
    {Icon && <Icon />}
    {children}
  </span>
);

export const STATES = {
  running: { label: 'Running', icon: Activity, tone: 'success' },
  flowing: { label: 'Flowing', icon: Activity, tone: 'success' },
  paused: { label: 'Paused', icon: Pause, tone: undefined },
  retrying: { label: 'Retrying', icon: RotateCw, tone: 'warning' },
  waiting: { label: 'Waiting', icon: Hourglass, tone: 'warning' },
  halted: { label: 'Halted', icon: OctagonX, tone: 'danger' },
  draft: { label: 'Draft', icon: PencilLine, tone: 'accent' },
  reconnecting: { label: 'Reconnecting', icon: WifiOff, tone: 'warning' },
} as const;

export function StatePill({ state }: { state: keyof typeof STATES }): ReactNode {
  const { label, ...look } = STATES[state];
  return <Badge {...look}>{label}</Badge>;
}
