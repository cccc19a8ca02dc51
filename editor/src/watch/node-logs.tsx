import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { networkApi } from '../state/draft.ts';
import { useDeployedName } from '../state/live.ts';
import { TraceLink } from '../traces/trace-link.tsx';
import { Badge } from '../ui/badge.tsx';
import { formatTime } from '../ui/format.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { usePages } from '../ui/table.tsx';
import { useRefresh } from './use-refresh.ts';
import './watch.css';

const TONES = { debug: undefined, info: 'accent', warn: 'warning', error: 'danger' } as const;

function Logs({ node }: { node: string }): ReactNode {
  const load = usePages((page) => networkApi().node(node).logs(page), [node]);
  useRefresh(load);
  return (
    <div className="stack">
      <Loaded load={load}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={ScrollText} title="Nothing logged yet">
              What this node logs appears here as it happens, newest first.
            </Empty>
          ) : (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
            <ol className="node-logs" aria-label="Log, newest first" tabIndex={0}>
              {items.map(({ at, level, text, trackingId }, index) => (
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
          )
        }
      </Loaded>
      {load.pager}
    </div>
  );
}

export function NodeLogs({ name }: { name: string }): ReactNode {
  const node = useDeployedName(name);
  if (node) return <Logs key={node} node={node} />;
  return (
    <Empty icon={ScrollText} title="Not deployed yet">
      Deploy this node to see what it logs.
    </Empty>
  );
}
