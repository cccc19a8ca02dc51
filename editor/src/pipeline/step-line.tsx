import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useDraft } from '../state/draft.ts';
import { nodeOf } from '../state/edits.ts';
import { formatCount } from '../ui/format.ts';
import { useLastRunOf } from './last-run.ts';
import { StepBadge } from './step-state.tsx';

/** The foot of a step's card: how it fared in the last run. */
export function StepLine({ name }: { name: string }): ReactNode {
  const disabled = useDraft(({ drawn }) => nodeOf(drawn, name)?.disabled === true);
  const step = useLastRunOf(name);
  if (disabled || !step) return <div className="node-counts">{disabled ? 'Disabled' : 'Not run yet'}</div>;
  const { state, received, sent, error } = step;
  return (
    <>
      <div className="node-counts">
        <span>
          <b>{formatCount(received)}</b> in
        </span>
        <span>
          <b>{formatCount(sent)}</b> out
        </span>
      </div>
      <div className="node-flags">
        <StepBadge state={state} />
      </div>
      {error && state !== 'completed' && (
        <div className="node-error" title={error.detail}>
          <CircleAlert />
          <span className="truncate grow">{error.detail}</span>
        </div>
      )}
    </>
  );
}
