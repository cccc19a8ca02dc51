import type { ReactNode } from 'react';
import { CopyButton } from './button.tsx';
import { formatBytes } from './format.ts';

const SHOWN = 20_000;

/** A body exactly as it is, as text. Pass a received message's fields, or only `body`. */
export function MessageBody({ body = '', bulk }: { body?: string; bulk?: { bytes: number } }): ReactNode {
  if (bulk) return <p className="muted">{formatBytes(bulk.bytes)} in bulk storage, too large to show.</p>;
  if (body === '') return <p className="muted">The body is empty.</p>;
  return (
    <div className="message-body">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <pre tabIndex={0}>{body.slice(0, SHOWN)}</pre>
      {body.length > SHOWN && <p className="field-hint">Only the start is shown. Copy takes it all.</p>}
      <CopyButton text={body} />
    </div>
  );
}
