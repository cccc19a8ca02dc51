import type { Trace } from '@millrace/engine/wire';
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Link } from 'wouter';
import { highlightPath } from '../canvas/highlight.ts';
import { pathTo, select } from '../network/location.ts';
import { useDraft } from '../state/draft.ts';
import { nodeOf } from '../state/edits.ts';
import { client } from '../state/session.ts';
import { StatePill } from '../ui/badge.tsx';
import { Button, CopyButton, IconButton } from '../ui/button.tsx';
import { formatAgo, formatCount } from '../ui/format.ts';
import { Loading, Notice } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';
import { useRefresh } from '../watch/use-refresh.ts';
import { Hop } from './hop.tsx';
import { NoTrace } from './no-trace.tsx';
import { TraceLink } from './trace-link.tsx';
import '../watch/watch.css';
import './traces.css';

/** A list that starts short, and grows when asked. */
function useSome<Item>(items: readonly Item[], first: number): [Item[], ReactNode] {
  const [count, setCount] = useState(first);
  const more = items.length > count && (
    <Button onClick={() => setCount(count + 100)}>Show more ({formatCount(items.length - count)} left)</Button>
  );
  return [items.slice(0, count), more];
}

function Relatives({ title, ids }: { title: string; ids: readonly string[] }): ReactNode {
  const [shown, more] = useSome(ids, 10);
  if (ids.length === 0) return null;
  return (
    <section className="trace-relatives" aria-label={title}>
      <h3>{title}</h3>
      {shown.map((id, index) => (
        <TraceLink key={index} id={id} />
      ))}
      {more}
    </section>
  );
}

/** The path follows nodes that the draft has renamed. */
function useHighlightOf({ hops }: Trace): void {
  const [file, deployed] = [useDraft((draft) => draft.file), useDraft(({ base }) => base.file)];
  const steps = JSON.stringify(hops.map(({ node, from, to }) => ({ node, from, to })));
  useEffect(() => {
    const names = new Map(Object.entries(file.nodes).map(([name, { id = name }]) => [id, name]));
    const drawn = (name: string): string => names.get(nodeOf(deployed, name)?.id ?? name) ?? '';
    highlightPath({
      nodes: hops.map(({ node }) => drawn(node)),
      edges: hops.flatMap(({ node, from, to }) => [
        ...(from ? [{ from: drawn(from), to: drawn(node) }] : []),
        ...to.map((target) => ({ from: drawn(node), to: drawn(target) })),
      ]),
    });
    return () => highlightPath();
  }, [steps, file, deployed]);
}

function Story({ trace }: { trace: Trace }): ReactNode {
  const { trackingId, hops, waiting, parents, children, complete } = trace;
  const [shown, more] = useSome(hops, 100);
  useHighlightOf(trace);
  return (
    <>
      {!complete && <Notice tone="warning">Part of this trace has expired, or is too long to list.</Notice>}
      <Relatives title="Parents" ids={parents} />
      <ol className="trace-hops" aria-label="Hops">
        {shown.map((hop, index) => (
          <Hop key={index} id={trackingId} hop={hop} began={index > 0 ? hops[0]?.at : undefined} />
        ))}
        {!more &&
          waiting.map(({ from, to, since, state }, index) => (
            <li key={`wait${index}`} data-waiting>
              <div className="row">
                <Link className="truncate" href={pathTo('edges', from, to)}>
                  Waiting on {from} → {to}
                </Link>
                <StatePill state={state} />
              </div>
              <p className="muted">Queued {formatAgo(since)}</p>
            </li>
          ))}
      </ol>
      {more}
      <Relatives title="Children" ids={children} />
    </>
  );
}

export default function TracePanel({ id }: { id: string }): ReactNode {
  const tenant = useDraft((draft) => draft.tenant);
  const load = useLoad(() => client.tenant(tenant).traces.get(id), [tenant, id]);
  useRefresh(load);
  return (
    <aside className="inspector" aria-label="Trace">
      <IconButton className="inspector-close" icon={X} label="Close the trace" onClick={() => select()} />
      <header className="inspector-header">
        <h2>Trace</h2>
      </header>
      <div className="edge-summary stack">
        <div className="row">
          <code className="muted truncate">{id}</code>
          <CopyButton text={id} label="Copy the tracking id" />
        </div>
        {load.error ? (
          <NoTrace error={load.error} retry={load.reload} />
        ) : load.data ? (
          <Story trace={load.data} />
        ) : (
          <Loading />
        )}
      </div>
    </aside>
  );
}
