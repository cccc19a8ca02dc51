import { ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { useDraft } from '../state/draft.ts';
import { client } from '../state/session.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';
import { useRefresh } from '../watch/use-refresh.ts';
import { useLastRun, useLastRunOf } from './last-run.ts';
import { figuresOf, StepReport } from './step-report.tsx';
import { StepBadge } from './step-state.tsx';

/** A list of runs has no logs, so the run is read by itself. */
function Report({ id, name }: { id: string; name: string }): ReactNode {
  const tenant = useDraft((draft) => draft.tenant);
  const load = useLoad(() => client.tenant(tenant).hub.getRunSteps(id), [tenant, id]);
  useRefresh(load);
  return (
    <Loaded load={load}>
      {({ steps }) => {
        const step = steps.find((each) => each.name === name);
        return (
          step && (
            <div className="stack">
              <p className="row muted">
                <StepBadge state={step.state} />
                {figuresOf(step)}
              </p>
              <StepReport step={step} showsLog />
            </div>
          )
        );
      }}
    </Loaded>
  );
}

export function LastRunOfStep({ name }: { name: string }): ReactNode {
  const id = useLastRun(({ run }) => run?.id);
  const step = useLastRunOf(name);
  if (id && step) return <Report id={id} name={step.name} />;
  return (
    <Empty icon={ListChecks} title="Not run yet">
      Once this step is deployed and part of a run, its counts and log appear here.
    </Empty>
  );
}
