import type { Problem } from '@millrace/engine/wire';
import { ChevronRight, CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

/** With `onChoose`, each problem is a button. */
export function ProblemList<Item extends Problem>({
  problems,
  onChoose,
}: {
  problems: readonly Item[];
  onChoose?(problem: Item): void;
}): ReactNode {
  const Row = onChoose ? 'button' : 'div';
  return (
    <ul className="problem-list" aria-label="Problems">
      {problems.map((problem) => {
        const { path, detail, fix, line, codeLine } = problem;
        const at = line ?? codeLine;
        return (
          <li key={`${path} ${at} ${detail}`}>
            <Row {...(onChoose && { type: 'button', onClick: () => onChoose(problem) })}>
              <CircleAlert />
              <span className="grow">
                <code className="muted">{[path, at && `line ${at}`].filter(Boolean).join(', ')}</code>
                <span>{detail}</span>
                <span className="muted">{fix}</span>
              </span>
              {onChoose && <ChevronRight />}
            </Row>
          </li>
        );
      })}
    </ul>
  );
}
