import type { ReactNode } from 'react';
import { selectIn } from '../network/location.ts';
import { type PlacedProblem, useProblems } from '../state/problems.ts';
import { Dialog } from '../ui/dialog.tsx';
import { openDialog } from './open-dialog.ts';
import { ProblemList } from './problem-list.tsx';

/** Each leads to where it can be fixed. */
export function DraftProblems({ onClose }: { onClose(): void }): ReactNode {
  const problems = useProblems(({ all }) => all);
  const show = ({ node, step, edge, path }: PlacedProblem): void => {
    onClose();
    if (/^(name|description|environment|slo|maxHops|traces.*)$/.test(path)) openDialog('settings');
    else if (/^tests\b/.test(path)) openDialog('tests');
    else if (node && step) selectIn(node, { node: step });
    else selectIn(undefined, node ? { node } : edge && { edge });
  };
  return problems.length > 0 ? <ProblemList problems={problems} onChoose={show} /> : <p>There are none.</p>;
}

export const ProblemsDialog = ({ onClose }: { onClose(): void }): ReactNode => (
  <Dialog wide title="Problems" onClose={onClose}>
    <DraftProblems onClose={onClose} />
  </Dialog>
);
