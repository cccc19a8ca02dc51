import type { Failure, RunStep, StepCheck } from '@millrace/engine/wire';
import { ShieldCheck, ShieldX } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatDuration, formatScore } from '../hub/format.ts';
import type { Tone } from '../ui/badge.tsx';
import { formatCount, formatTime, plural } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';
import { LogLines } from '../watch/log-lines.tsx';
import './pipeline.css';

export const figuresOf = ({ attempts, durationMs, received, sent }: RunStep): string =>
  attempts === 0
    ? ''
    : [
        formatDuration(durationMs),
        `${formatCount(received)} in`,
        `${formatCount(sent)} out`,
        plural(attempts, 'attempt'),
      ].join(' · ');

export const FailureNotice = ({
  failure,
  tone,
  children,
}: {
  failure: Failure;
  tone: Tone;
  children?: ReactNode;
}): ReactNode => (
  <Notice tone={tone}>
    <div className="failure-cause">
      <strong>{failure.detail}</strong>
      {failure.fix && <p>{failure.fix}</p>}
      <p className="row">
        <code className="grow">
          {failure.code}
          {failure.line && `, line ${failure.line}`}
        </code>
        {children}
      </p>
    </div>
  </Notice>
);

function Check({ when, ok, total, passed, score, rules }: StepCheck): ReactNode {
  const broken = rules.filter(({ failed }) => failed > 0).map(({ name, failed }) => `${name} (${formatCount(failed)})`);
  return (
    <p className="row step-check" data-tone={ok ? 'success' : 'danger'}>
      {ok ? <ShieldCheck /> : <ShieldX />}
      <span>
        The check {when} it {ok ? 'passed' : 'failed'}: {formatCount(passed)} of {plural(total, 'row')},{' '}
        {formatScore(score)}.{broken.length > 0 && ` Broken: ${broken.join(', ')}.`}
      </span>
    </p>
  );
}

/** A step's error, checks and log in one run. `link` goes beside the error. */
export function StepReport({
  step,
  link,
  showsLog,
}: {
  step: RunStep;
  link?: ReactNode;
  showsLog?: boolean;
}): ReactNode {
  const { name, state, error, retryAt, checks, logs = [] } = step;
  return (
    <div className="step-report">
      {error && state !== 'completed' && (
        <FailureNotice failure={error} tone={state === 'failed' ? 'danger' : 'warning'}>
          {link}
        </FailureNotice>
      )}
      {retryAt && <p className="muted">It will be tried again at {formatTime(retryAt)}.</p>}
      {checks.map((check) => (
        <Check key={check.when} {...check} />
      ))}
      {logs.length > 0 && (
        <details open={showsLog}>
          <summary>Log, {plural(logs.length, 'line')}</summary>
          <LogLines label={`Log of ${name}`} lines={logs.map(({ trackingId: _, ...line }) => line)} />
        </details>
      )}
    </div>
  );
}
