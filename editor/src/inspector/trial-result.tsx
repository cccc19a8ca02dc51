import type { Trial } from '@millrace/engine/wire';
import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '../ui/badge.tsx';
import { formatBytes, formatCount, plural } from '../ui/format.ts';
import { MessageBody } from '../ui/message-body.tsx';
import { Notice } from '../ui/states.tsx';

export function TrialResult({ trial, stale }: { trial: Trial; stale: boolean }): ReactNode {
  const { outputs, omitted = 0, logs, tableWrites, failure } = trial;
  return (
    <section className="stack" aria-label="Result">
      {stale && <Notice icon={History}>The node has changed since this run.</Notice>}
      {failure ? (
        <Notice tone="danger">
          <strong>{failure.line ? `Failed at line ${failure.line}` : 'Failed'}</strong>
          <p>{failure.detail}</p>
          <p className="field-hint">{failure.fix}</p>
        </Notice>
      ) : (
        <h3 aria-live="polite">{outputs.length === 0 ? 'No output' : plural(outputs.length + omitted, 'output')}</h3>
      )}
      {[...outputs.entries()].map(([index, { body, bytes, truncated, type, to, rejected }]) => (
        <div key={index} className="field">
          <p className="field-hint">
            {rejected ? 'Dead letter' : to.length > 0 ? `To ${to.join(', ')}` : 'No edge leads on'} · {type} ·{' '}
            {formatBytes(bytes)}
            {truncated && ' · only the start is shown'}
          </p>
          {rejected && (
            <Notice tone="danger">
              <p>{rejected.detail}</p>
              <p className="field-hint">{rejected.fix}</p>
            </Notice>
          )}
          <MessageBody body={body} />
        </div>
      ))}
      {omitted > 0 && <p className="muted">And {formatCount(omitted)} more.</p>}
      {logs.length > 0 && <h3>Logs</h3>}
      {[...logs.entries()].map(([index, { level, text }]) => (
        <div key={index} className="trial-line">
          <Badge tone={level === 'error' ? 'danger' : level === 'warn' ? 'warning' : undefined}>{level}</Badge>
          <code>{text}</code>
        </div>
      ))}
      {tableWrites.length > 0 && <h3>Table writes</h3>}
      {tableWrites.map(({ key, json }) => (
        <div key={key} className="trial-line">
          <Badge>{json === undefined ? 'delete' : 'set'}</Badge>
          <code>{json === undefined ? key : `${key} = ${json}`}</code>
        </div>
      ))}
    </section>
  );
}
