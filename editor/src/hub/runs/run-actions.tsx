import type { PipelineAction, Run } from '@millrace/engine/wire';
import { Ban, Pause, Play, RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../state/session.ts';
import { Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/dialog.tsx';
import { toast } from '../../ui/toast.tsx';
import { useAction } from '../../ui/use-load.ts';
import { RUN_STATES } from './run-state.tsx';

const ACTIONS = {
  pause: { call: 'pauseRun', label: 'Pause', icon: Pause, warning: undefined },
  'resume-unchanged': { call: 'resumeUnchangedRun', label: 'Resume unchanged steps', icon: Play, warning: undefined },
  resume: { call: 'resumeRun', label: 'Resume', icon: Play, warning: undefined },
  restart: {
    call: 'restartRun',
    label: 'Restart',
    icon: RotateCcw,
    warning: 'Its checkpoints are dropped, and it starts over.',
  },
  cancel: {
    call: 'cancelRun',
    label: 'Cancel run',
    icon: Ban,
    warning: 'A cancelled run can never be resumed or restarted.',
  },
} as const;

interface Props {
  tenant: string;
  run: Run;
  options: readonly PipelineAction[];
  onDone(): void;
}

export function RunActions({ tenant, run, options, onDone }: Props): ReactNode {
  const action = useAction();
  const act = async (option: PipelineAction): Promise<void> => {
    const { call, label, warning } = ACTIONS[option];
    if (
      warning &&
      !(await confirm({ title: `${label} ${run.key.runId}?`, body: warning, action: label, danger: true }))
    )
      return;
    const { to } = await client.tenant(tenant).hub[call](run.id).finally(onDone);
    toast(`The run is now ${RUN_STATES[to].label.toLowerCase()}.`);
  };
  return options.map((option) => (
    <Button
      key={option}
      variant={option.startsWith('resume') ? 'primary' : undefined}
      icon={ACTIONS[option].icon}
      onClick={() => action.busy || action.run(() => act(option))}
    >
      {ACTIONS[option].label}
    </Button>
  ));
}
