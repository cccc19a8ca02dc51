import type { Run, RunState } from '@millrace/engine/wire';
import { Ban, CircleCheck, CircleX, Clock, type LucideIcon, Pause, Play, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { formatDuration } from '../format.ts';

export const RUN_STATES: Readonly<Record<RunState, { label: string; icon: LucideIcon; tone?: Tone }>> = {
  PENDING: { label: 'Pending', icon: Clock },
  RUNNING: { label: 'Running', icon: Play, tone: 'accent' },
  PAUSED: { label: 'Paused', icon: Pause },
  RETRYING: { label: 'Retrying', icon: RotateCw, tone: 'warning' },
  COMPLETED: { label: 'Completed', icon: CircleCheck, tone: 'success' },
  FAILED: { label: 'Failed', icon: CircleX, tone: 'danger' },
  CANCELLED: { label: 'Cancelled', icon: Ban },
};

export function RunBadge({ state }: { state: RunState }): ReactNode {
  const { label, ...look } = RUN_STATES[state];
  return <Badge {...look}>{label}</Badge>;
}

/** By the pipeline's own clock, where it gave one. */
export const startOf = ({ history, createdAt }: Run): number => history[0]?.timestamp ?? Date.parse(createdAt);

export const endOf = ({ state, history }: Run): number =>
  (['COMPLETED', 'FAILED', 'CANCELLED'].includes(state) ? history.at(-1)?.timestamp : undefined) ?? Date.now();

export const durationOf = (run: Run): string =>
  run.state === 'PENDING' ? '–' : formatDuration(Math.max(0, endOf(run) - startOf(run)));
