import type { LogEntry } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import { TraceLink } from '../traces/trace-link.tsx';
import { Badge } from '../ui/badge.tsx';
import { formatTime } from '../ui/format.ts';
import './watch.css';

const TONES = { debug: undefined, info: 'accent', warn: 'warning', error: 'danger' } as const;

export const LogLines = ({ label, lines }: { label: string; lines: readonly LogEntry[] }): ReactNode => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
  <ol className="node-logs" aria-label={label} tabIndex={0}>
    {lines.map(({ at, level, text, trackingId }, index) => (
      <li key={index}>
        <div className="row field-hint">
          <Badge tone={TONES[level]}>{level}</Badge>
          <time dateTime={at}>{formatTime(at)}</time>
          {trackingId && <TraceLink id={trackingId} />}
        </div>
        <pre>{text}</pre>
      </li>
    ))}
  </ol>
);
