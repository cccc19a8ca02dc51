import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { ProblemList } from '../deploy/problem-list.tsx';
import type { NodeProps } from '../inspector/node-form.tsx';
import { selectIn } from '../network/location.ts';
import { useNodeProblems } from '../state/problems.ts';
import { stepsOf } from '../state/steps.ts';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';

/** Stands in a pipeline's form for its steps, which are drawn and not typed. */
export function StepsSection({ name, node }: NodeProps): ReactNode {
  const problems = useNodeProblems(name).filter(({ field }) => /^steps\b/.test(field));
  const names = Object.keys(stepsOf(node));
  return (
    <section className="stack" aria-label="Steps">
      <div className="row">
        <Button icon={Workflow} onClick={() => selectIn(name)}>
          Open the steps
        </Button>
        <span className="field-hint grow truncate">
          {[plural(names.length, 'step'), names.join(', ')].filter(Boolean).join(': ')}
        </span>
      </div>
      {problems.length > 0 && (
        <ProblemList problems={problems} onChoose={({ step }) => selectIn(name, step ? { node: step } : undefined)} />
      )}
    </section>
  );
}
