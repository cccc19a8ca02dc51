import { useDraft } from '../state/draft.ts';
import { nodeOf } from '../state/edits.ts';
import { toastError } from '../ui/toast.tsx';
import { CARD, isPosition, positionOf, showFile, useGraph } from './graph.ts';

/** Lays out the nodes that have no position, below those that have one. */
async function guessPositions(): Promise<void> {
  const { layOut } = await import('./layout.ts');
  const file = useDraft.getState().drawn;
  const placed = Object.values(file.nodes)
    .map(({ position }) => position)
    .filter(isPosition);
  const loose = Object.keys(file.nodes).filter((name) => !isPosition(nodeOf(file, name)?.position));
  const origin = placed.length
    ? { x: Math.min(...placed.map(({ x }) => x)), y: Math.max(...placed.map(({ y }) => y)) + 2 * CARD.height }
    : undefined;
  const positions = Object.entries(layOut(loose, file.edges, origin));
  useGraph.setState({
    guessed: new Map(positions.map(([name, position]) => [nodeOf(file, name)?.id ?? name, position])),
  });
  showFile(file);
}

/** Keeps the graph in step with the draft, until the returned function is called. */
export function followDraft(onShown: () => void): () => void {
  const show = (): void => {
    const file = useDraft.getState().drawn;
    showFile(file);
    if (Object.keys(file.nodes).some((name) => !positionOf(file, name)))
      guessPositions().catch(toastError).finally(onShown);
    else onShown();
  };
  useGraph.setState(useGraph.getInitialState(), true);
  show();
  return useDraft.subscribe((now, before) => now.drawn !== before.drawn && show());
}
