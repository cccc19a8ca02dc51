/** What React Flow draws: the draft's shape, with selection and drags in progress. It holds no live numbers. */
import type { NetworkFile } from '@millrace/engine/wire';
import type { Edge, Node } from '@xyflow/react';
import { create } from 'zustand';
import { editDrawn } from '../state/draft.ts';
import { edgeKey, moveNodes, nodeOf, type Position } from '../state/edits.ts';

export interface Size {
  width: number;
  height: number;
}

export const CARD: Size = { width: 184, height: 76 };
export const NOTE: Size = { width: 220, height: 104 };

export type Shape = Node<{ kind?: string }>;

interface Graph {
  nodes: Shape[];
  edges: Edge[];
  /** Where auto-layout put the nodes that have no position, by id. The file gets them only once it is drawn on. */
  guessed: ReadonlyMap<string, Position>;
  /** The wire that a drop would splice into. */
  spliceTarget?: string;
  wantsFit?: boolean;
}

export const useGraph = create<Graph>(() => ({ nodes: [], edges: [], guessed: new Map() }));

export const askToFit = (): void => useGraph.setState({ wantsFit: true });

/** No name holds a colon. */
export const noteId = (index: number): string => `note:${index}`;
export const noteIndex = (id: string): number | undefined => (id.startsWith('note:') ? Number(id.slice(5)) : undefined);

export const isPosition = (value?: Partial<Position>): value is Position =>
  Number.isFinite(value?.x) && Number.isFinite(value?.y);

export function positionOf(file: NetworkFile, name: string): Position | undefined {
  const node = nodeOf(file, name);
  return isPosition(node?.position) ? node.position : useGraph.getState().guessed.get(node?.id ?? name);
}

/** Follows the file, keeping the identity of each shape that did not change. */
export function showFile(file: NetworkFile): void {
  const before = useGraph.getState();
  const oldNodes = new Map(before.nodes.map((node) => [node.id, node]));
  const oldEdges = new Map(before.edges.map((edge) => [edge.id, edge]));
  const shape = (id: string, position: Position | undefined, kind?: string): Shape[] => {
    if (!isPosition(position)) return [];
    const old = oldNodes.get(id);
    if (old && old.data.kind === kind && old.position.x === position.x && old.position.y === position.y) return [old];
    const look = kind
      ? { type: 'card', ariaLabel: `${id}, ${kind}`, ...CARD }
      : { type: 'note', ariaLabel: 'Note', ...NOTE };
    return [{ ...old, id, position, data: { kind }, ...look }];
  };
  const edges = (file.edges ?? []).map(({ from, to }): [string, Edge] => {
    const id = edgeKey({ from, to });
    return [
      id,
      oldEdges.get(id) ?? { id, source: from, target: to, type: 'wire', ariaLabel: `Wire from ${from} to ${to}` },
    ];
  });
  useGraph.setState({
    nodes: [
      ...(file.notes ?? []).flatMap(({ position }, index) => shape(noteId(index), position)),
      ...Object.entries(file.nodes).flatMap(([name, { type }]) =>
        shape(name, positionOf(file, name), type || 'unknown'),
      ),
    ],
    edges: [...new Map(edges).values()],
  });
}

/** Selects exactly these nodes, notes and wires. */
export function mark(ids: Iterable<string>): void {
  const wanted = new Set(ids);
  const marked = <Item extends Shape | Edge>(item: Item): Item =>
    Boolean(item.selected) === wanted.has(item.id) ? item : { ...item, selected: wanted.has(item.id) };
  useGraph.setState(({ nodes, edges }) => ({ nodes: nodes.map(marked), edges: edges.map(marked) }));
}

export const selectedIds = (): string[] =>
  useGraph.getState().nodes.flatMap(({ id, selected }) => (selected ? [id] : []));

/** An edit made on the canvas. It also fixes the guessed positions, so that the picture stays as it was seen. */
export function draw(change: (file: NetworkFile) => NetworkFile, gesture?: string): void {
  editDrawn((file) => {
    const changed = change(file);
    if (changed === file) return file;
    const guesses = Object.entries(changed.nodes).flatMap(([name, { position }]) => {
      const guess = !position && positionOf(changed, name);
      return guess ? [[name, guess]] : [];
    });
    return moveNodes(changed, Object.fromEntries(guesses));
  }, gesture);
}
