import { useMemo } from 'react';
import { navigate, useHashLocation } from 'wouter/use-hash-location';
import { useDraft } from '../state/draft.ts';
import type { Ends } from '../state/edits.ts';

export type Selection = { node: string; edge?: undefined } | { edge: Ends; node?: undefined };

export const networkPath = (tenant: string, network: string): string => `/${tenant}/networks/${network}`;

/** A path under the open network, such as `pathTo('dead-letters', id)`. */
export function pathTo(...parts: (string | number)[]): string {
  const { tenant, network } = useDraft.getState();
  return [networkPath(tenant, network), ...parts.map(encodeURIComponent)].join('/');
}

/** Shows a node or an edge in the inspector, or with nothing closes it. */
export function select(selection?: Selection): void {
  if (selection?.edge) navigate(pathTo('edges', selection.edge.from, selection.edge.to));
  else navigate(selection ? pathTo('nodes', selection.node) : pathTo());
}

export function useSelection(): Selection | undefined {
  const [path] = useHashLocation();
  const [kind, first, second] = path.split('/').slice(4);
  return useMemo(() => {
    if (kind === 'nodes' && first) return { node: first };
    return kind === 'edges' && first && second ? { edge: { from: first, to: second } } : undefined;
  }, [kind, first, second]);
}
