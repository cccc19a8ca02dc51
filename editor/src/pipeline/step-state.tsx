import type { StepState } from '@millrace/engine/wire';
import { type LucideIcon, SkipForward } from 'lucide-react';
import type { ReactNode } from 'react';
import { RUN_STATES } from '../hub/runs/run-state.tsx';
import { Badge, STATES, type Tone } from '../ui/badge.tsx';

export const STEP_STATES: Readonly<Record<StepState, { label: string; icon: LucideIcon; tone?: Tone }>> = {
  pending: RUN_STATES.PENDING,
  running: RUN_STATES.RUNNING,
  retrying: RUN_STATES.RETRYING,
  waiting: STATES.waiting,
  completed: RUN_STATES.COMPLETED,
  failed: RUN_STATES.FAILED,
  skipped: { label: 'Skipped', icon: SkipForward },
};

export function StepBadge({ state }: { state: StepState }): ReactNode {
  const { label, ...look } = STEP_STATES[state];
  return <Badge {...look}>{label}</Badge>;
}
