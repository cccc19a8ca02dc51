import type { TestReport, TestResult } from '@millrace/engine/wire';
import { Check, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { LineDiff } from '../deploy/line-diff.tsx';
import { Badge } from '../ui/badge.tsx';
import { plural } from '../ui/format.ts';

function Result({ name, passed, failures, logs }: TestResult): ReactNode {
  return (
    <li className="stack">
      <div className="row">
        <Badge tone={passed ? 'success' : 'danger'} icon={passed ? Check : X}>
          {passed ? 'Passed' : 'Failed'}
        </Badge>
        <strong className="grow">{name}</strong>
      </div>
      {failures.map(({ path, detail, fix, expected, actual = '' }) => (
        <div key={path} className="field">
          <p>
            <code>{path}</code> {detail}
          </p>
          <p className="field-hint">{fix ?? (expected !== undefined && '− expected, + actual')}</p>
          {expected !== undefined && <LineDiff before={expected} after={actual} />}
        </div>
      ))}
      {!passed &&
        [...logs.entries()].map(([index, { node, level, text }]) => (
          <code key={index}>
            {node} {level}: {text}
          </code>
        ))}
    </li>
  );
}

export function TestResults({ report: { tests } }: { report: TestReport }): ReactNode {
  const failed = tests.filter(({ passed }) => !passed);
  return (
    <>
      <h3>
        {plural(tests.length - failed.length, 'test')} passed, and {failed.length} failed
      </h3>
      <ul className="test-results stack">
        {[...failed, ...tests.filter(({ passed }) => passed)].map((result) => (
          <Result key={result.name} {...result} />
        ))}
      </ul>
    </>
  );
}
