import type { PipelineRun, RunStep } from '@millrace/engine/wire';
import { useEffect } from 'react';
import { create } from 'zustand';
import { networkApi, useDraft } from '../state/draft.ts';
import { nodeOf } from '../state/edits.ts';
import { deployedName } from '../state/live.ts';
import { stepsOf } from '../state/steps.ts';
import { useLoad } from '../ui/use-load.ts';
import { useRefresh } from '../watch/use-refresh.ts';

/** The newest run of the pipeline whose steps are drawn. */
export const useLastRun = create<{ run?: PipelineRun }>(() => ({}));

export function useWatchLastRun(pipeline: string): PipelineRun | undefined {
  const deployed = useDraft((draft) => deployedName(draft, pipeline));
  const load = useLoad(async () => (deployed ? networkApi().node(deployed).runs({ limit: 1 }) : undefined), [deployed]);
  useRefresh(load);
  const run = load.data?.items[0];
  useEffect(() => useLastRun.setState({ run }), [run]);
  useEffect(() => () => useLastRun.setState({ run: undefined }), []);
  return run;
}

/** The name under which a drawn step is deployed, which differs after a rename. Empty if it is not. */
export const useDeployedStep = (name: string): string =>
  useDraft((draft) => {
    if (!draft.pipeline) return '';
    const id = nodeOf(draft.drawn, name)?.id ?? name;
    const steps = stepsOf(nodeOf(draft.base.file, deployedName(draft, draft.pipeline)));
    return Object.entries(steps).find(([each, step]) => (step.id ?? each) === id)?.[0] ?? '';
  });

export function useLastRunOf(name: string): RunStep | undefined {
  const deployed = useDeployedStep(name);
  return useLastRun(({ run }) => run?.steps.find((step) => step.name === deployed));
}
