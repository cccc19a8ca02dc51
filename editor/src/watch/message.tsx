import type { BulkLink, KeptMessage } from '@millrace/engine/wire';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { SERVER_URL } from '../state/session.ts';
import { TraceLink } from '../traces/trace-link.tsx';
import { Badge } from '../ui/badge.tsx';
import { formatBytes } from '../ui/format.ts';
import { MessageBody } from '../ui/message-body.tsx';
import { Loaded } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';

const PREVIEW_BYTES = 4096;

async function readStart(href: string): Promise<string> {
  const response = await fetch(href, { headers: { range: `bytes=0-${PREVIEW_BYTES - 1}` } });
  if (!response.ok) throw new Error((await response.json()).detail);
  // As a stream, so that a character which the range cuts in two is left out.
  return new TextDecoder().decode(await response.arrayBuffer(), { stream: true });
}

function SpilledBody({ url, bytes }: BulkLink): ReactNode {
  const href = SERVER_URL + url.slice(1);
  const load = useLoad(() => readStart(href), [href]);
  return (
    <>
      <Loaded load={load}>{(body) => <MessageBody body={body} />}</Loaded>
      <div className="row field-hint">
        <span className="grow">
          The first {formatBytes(PREVIEW_BYTES)} of {formatBytes(bytes)}
        </span>
        <a className="row" href={href} download>
          <Download />
          Download
        </a>
      </div>
    </>
  );
}

export function Message({ message }: { message: KeptMessage & { trackingId?: string } }): ReactNode {
  const { type, trackingId, group, attributes, body, bulk } = message;
  return (
    <article className="watched-message">
      <div className="row">
        <Badge>{type}</Badge>
        {trackingId && <TraceLink id={trackingId} />}
      </div>
      {bulk ? <SpilledBody {...bulk} /> : <MessageBody body={body} />}
      {group !== null && <code className="muted">group: {group}</code>}
      {Object.keys(attributes).length > 0 && <code className="muted">attributes: {JSON.stringify(attributes)}</code>}
    </article>
  );
}
