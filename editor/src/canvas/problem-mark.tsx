import type { Problem } from '@millrace/engine/wire';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../ui/format.ts';

export function ProblemMark({ problems }: { problems: readonly Problem[] }): ReactNode {
  if (problems.length === 0) return null;
  const text = problems.map(({ detail }) => detail).join('\n');
  return (
    <span
      className="problem-mark"
      role="img"
      aria-label={`${plural(problems.length, 'problem')}: ${text}`}
      title={text}
    >
      <TriangleAlert />
      {problems.length}
    </span>
  );
}
