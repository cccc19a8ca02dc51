import type { Recovery } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { RunSteps } from '../../pipeline/run-steps.tsx';
import { client, useCanWrite } from '../../state/session.ts';
import { Loaded } from '../../ui/states.tsx';
import { useLoad } from '../../ui/use-load.ts';
import { useRefresh } from '../../watch/use-refresh.ts';
import { formatMoment } from '../format.ts';
import { hubPath } from '../location.ts';
import { BackLink, Facts, Panel } from '../parts.tsx';
import { RunActions } from './run-actions.tsx';
import { RunReports } from './run-reports.tsx';
import { durationOf, RunBadge, startOf } from './run-state.tsx';
import { entriesOf, Timeline } from './timeline.tsx';

const RecoveryPanel = ({ lastCheckpoint, failedStage, failureReason, retryCount }: Recovery): ReactNode => (
  <Panel title="Recovery">
    <Facts
      facts={{
        'Last checkpoint': lastCheckpoint?.stage,
        Position: lastCheckpoint?.position !== undefined && <code>{JSON.stringify(lastCheckpoint.position)}</code>,
        'Failed stage': failedStage,
        Reason: failureReason,
        Retries: retryCount,
      }}
    />
  </Panel>
);

export function RunPage({ tenant, id }: { tenant: string; id: string }): ReactNode {
  const { hub } = client.tenant(tenant);
  const load = useLoad(async () => {
    const [run, recovery] = await Promise.all([hub.getRun(id), hub.getRecoveryMetadata(id)]);
    // Only the run of a pipeline node has steps that could have changed.
    return { run, recovery, own: recovery.changedSteps && (await hub.getRunSteps(id)) };
  }, [tenant, id]);
  const mayAct = useCanWrite();
  useRefresh(load);
  return (
    <>
      <BackLink href={hubPath(tenant, ['runs'])}>Runs</BackLink>
      <Loaded load={load}>
        {({ run, recovery, own }) => {
          const { pipeline, runId, dataset, partition, environment } = run.key;
          return (
            <>
              <div className="row">
                <h1>
                  {pipeline} <span className="muted aside">{runId}</span>
                </h1>
                <RunBadge state={(own ?? run).state} />
                <span className="grow" />
                {mayAct && (
                  <RunActions tenant={tenant} run={run} options={(own ?? recovery).options} onDone={load.reload} />
                )}
              </div>
              <Facts
                facts={{
                  Dataset: <Link href={hubPath(tenant, ['runs'], { dataset })}>{dataset}</Link>,
                  Partition: partition,
                  Environment: environment,
                  Started: formatMoment(startOf(run)),
                  Duration: durationOf(run),
                }}
              />
              {own ? (
                <RunSteps tenant={tenant} run={own} />
              ) : (
                recovery.options.length > 0 && <RecoveryPanel {...recovery} />
              )}
              <Panel title="Timeline">
                <Timeline entries={entriesOf(run)} />
              </Panel>
              <RunReports tenant={tenant} run={run} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
