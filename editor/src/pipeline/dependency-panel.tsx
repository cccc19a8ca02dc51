import type { ReactNode } from 'react';
import { Problems } from '../form/context.tsx';
import { useDraft } from '../state/draft.ts';
import { type Ends, nodeOf } from '../state/edits.ts';
import { nodeType } from '../state/node-types.ts';
import { useEdgeProblems } from '../state/problems.ts';

/** A wire between two steps, which has no queue and no settings. */
export default function DependencyPanel({ from, to }: Ends): ReactNode {
  const sends = useDraft(({ drawn }) => nodeType(nodeOf(drawn, from)?.type ?? '')?.outputs);
  return (
    <>
      <header className="inspector-header">
        <h2 className="truncate">
          {from} → {to}
        </h2>
      </header>
      <div className="stack dependency">
        <p>
          <b>{to}</b> starts once <b>{from}</b> has completed{sends && ', and takes its outputs'}.
        </p>
        <p className="muted">Retries and checks are among each step's settings.</p>
        <Problems problems={useEdgeProblems({ from, to })} />
      </div>
    </>
  );
}
