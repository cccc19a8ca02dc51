import type { EdgeStatus, NetworkStatus } from '@millrace/client';

function upstreamOf(node: string, edges: readonly EdgeStatus[]): Set<string> {
  const found = new Set([node]);
  for (const name of found) for (const { from, to } of edges) if (to === name) found.add(from);
  return found;
}

export const holdersOf = ({ nodes }: NetworkStatus): string[] => Object.keys(nodes).filter((name) => nodes[name]?.held);

/** A holder that no other feeds, unless by a cycle: a join must not give up on what a batch before it still has. */
export function firstHolder(status: NetworkStatus): string | undefined {
  const reach = holdersOf(status).map((name) => ({ name, size: upstreamOf(name, status.edges).size }));
  return reach.sort((one, other) => one.size - other.size)[0]?.name;
}
