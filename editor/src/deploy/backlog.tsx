import { diffNetworks } from '@millrace/engine/model';
import type { NetworkFile } from '@millrace/engine/wire';
import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { useLive } from '../state/live.ts';
import { plural } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';

/** Names each edge that holds messages now, and that `after` no longer has. */
export function BacklogWarning({ before, after }: { before: NetworkFile; after: NetworkFile }): ReactNode {
  const removed = useMemo(() => {
    const changes = diffNetworks(before, after);
    return new Set(changes.filter(({ change }) => change === 'removed').map(({ name }) => name));
  }, [before, after]);
  const edges = useLive(({ status }) => status?.edges) ?? [];
  const held = edges.filter(({ from, to, depth }) => depth > 0 && removed.has(`${from} → ${to}`));
  if (held.length === 0) return null;
  return (
    <Notice tone="warning" icon={TriangleAlert}>
      <strong>This removes a backlog.</strong> Let it drain first, or its messages are dropped.
      {held.map(({ from, to, depth }) => (
        <p key={`${from} ${to}`}>
          {plural(depth, 'message')} on {from} → {to}
        </p>
      ))}
    </Notice>
  );
}
