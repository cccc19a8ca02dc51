import { create } from 'zustand';
import { type Ends, edgeKey } from '../state/edits.ts';

const useHighlight = create<{ lit?: ReadonlySet<string> }>(() => ({}));

/** Lights up a path, such as one message's, and dims the rest. With no path, the canvas is as usual again. */
export const highlightPath = (path?: { nodes: readonly string[]; edges: readonly Ends[] }): void =>
  useHighlight.setState({ lit: path && new Set([...path.nodes, ...path.edges.map(edgeKey)]) });

export const useLitPath = (): ReadonlySet<string> | undefined => useHighlight(({ lit }) => lit);

/** For a node's name or an `edgeKey`. Undefined while no path is shown. */
export const useIsLit = (id: string): boolean | undefined => useHighlight(({ lit }) => lit?.has(id));
