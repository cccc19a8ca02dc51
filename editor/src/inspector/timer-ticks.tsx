import { Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { networkApi, useDraft } from '../state/draft.ts';
import { nodeOf } from '../state/edits.ts';
import { useDeployedName, useNodeLive } from '../state/live.ts';
import { useNodeProblems, useProblems } from '../state/problems.ts';
import { explain, useCanWrite } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { formatTime } from '../ui/format.ts';
import { toast } from '../ui/toast.tsx';
import { useAction, useLoad } from '../ui/use-load.ts';
import type { NodeProps } from './node-form.tsx';

export function TimerTicks({ name }: NodeProps): ReactNode {
  const deployed = useDeployedName(name);
  const canWrite = useCanWrite();
  const { busy, run } = useAction();
  const checked = useProblems(({ checked }) => checked && nodeOf(checked, name));
  const isValid = useNodeProblems(name).length === 0;
  const running = useDraft(({ base }) => nodeOf(base.file, deployed));
  const isRunning = running && ['every', 'cron', 'timezone'].every((field) => running[field] === checked?.[field]);
  const nextTickAt = useNodeLive(name)?.nextTickAt;
  const next = isRunning ? nextTickAt : undefined;
  const { data, error } = useLoad(async () => {
    if (!checked || !isValid || !canWrite) return undefined;
    return (await networkApi().try({ file: { nodes: { [name]: checked } }, node: name })).ticks;
  }, [name, checked, isValid, canWrite, checked?.cron && next]);
  // A trial counts a period from now, whereas the running timer counts it from its deploy.
  const shift = checked?.every && next && data?.[0] ? Date.parse(next) - Date.parse(data[0]) : 0;
  const ticks = data?.map((tick) => new Date(Date.parse(tick) + shift).toISOString()) ?? (next ? [next] : []);
  const fire = async (): Promise<void> => {
    await networkApi().node(deployed).fire();
    toast(`${name} fired.`);
  };
  return (
    <section className="stack" aria-label="Next ticks">
      <div className="row">
        <h3 className="grow">{isRunning ? 'Next ticks' : 'Next ticks, if deployed now'}</h3>
        <Button icon={Zap} busy={busy} disabled={!deployed || !canWrite} onClick={() => run(fire)}>
          Fire now
        </Button>
      </div>
      <ol className="ticks">
        {[...ticks.entries()].map(([index, tick]) => (
          <li key={index}>
            <time dateTime={tick}>{formatTime(tick)}</time>
          </li>
        ))}
      </ol>
      <p className="field-hint">
        {!isValid && 'Correct the settings below to see them.'}
        {data?.length === 0 && 'This schedule never ticks again.'}
        {ticks.length > 0 && `In your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`}
      </p>
      {error ? <p className="field-error">{explain(error)}</p> : null}
    </section>
  );
}
