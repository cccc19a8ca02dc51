/** What the mouse, the keyboard and the command palette all do. Each is one step of undo. */
import type { NodeTypeSummary } from '@millrace/client';
import type { NetworkFile } from '@millrace/engine/wire';
import { select } from '../network/location.ts';
import { editDrawn, useDraft } from '../state/draft.ts';
import { addNode, connect, disconnect, type Ends, freeName, moveNodes, type Position, setIn } from '../state/edits.ts';
import { schemaOf } from '../state/node-types.ts';
import { toast } from '../ui/toast.tsx';
import { askToFit, CARD, draw, mark, noteId, noteIndex, selectedIds, useGraph } from './graph.ts';
import { refusal, removeAndRejoin, splice, spliceRefusal } from './wiring.ts';

/** How a new node joins the rest: after a node, before one, or within a wire. */
export interface Joint {
  from?: string;
  to?: string;
}

const rounded = ({ x, y }: Position): Position => ({ x: Math.round(x), y: Math.round(y) });

function refused(reason: string | undefined): boolean {
  if (reason) toast(reason, 'danger');
  return reason !== undefined;
}

function join(file: NetworkFile, name: string, { from, to }: Joint): NetworkFile {
  if (from && to) return refused(spliceRefusal(file, name, { from, to })) ? file : splice(file, name, { from, to });
  const ends = { from: from ?? name, to: to ?? name };
  return !(from || to) || refused(refusal(file, ends)) ? file : connect(file, ends);
}

/** A shape can take the focus only once it has been drawn, a few frames from now. */
export function focusShape(id: string, within = '', frames = 20): void {
  requestAnimationFrame(() => {
    const element = document.querySelector<HTMLElement>(`.react-flow__node[data-id="${CSS.escape(id)}"] ${within}`);
    element?.focus({ preventScroll: true });
    if (document.activeElement !== element && frames > 0) focusShape(id, within, frames - 1);
  });
}

/** `wanted`, or the nearest place below or above it where something of this size would cover nothing. */
export function freePlace(wanted: Position, size = CARD): Position {
  const inColumn = useGraph
    .getState()
    .nodes.filter(({ position: { x }, width = 0 }) => wanted.x < x + width + 16 && wanted.x + size.width + 16 > x);
  const isFree = (top: number): boolean =>
    inColumn.every(({ position: { y }, height = 0 }) => top >= y + height + 48 || top + size.height + 48 <= y);
  for (let distance = 0; ; distance += 22) {
    const y = [wanted.y + distance, wanted.y - distance].find(isFree);
    if (y !== undefined) return { x: wanted.x, y };
  }
}

export function addAt({ type, starter }: NodeTypeSummary, position: Position, joint: Joint = {}): void {
  const name = freeName(useDraft.getState().drawn, type);
  draw((file) => join(addNode(file, name, { type, ...starter, position: rounded(position) }), name, joint));
  mark([name]);
  select({ node: name });
  focusShape(name);
}

export function addNote(position: Position): void {
  const index = useDraft.getState().drawn.notes?.length ?? 0;
  draw((file) => setIn(file, ['notes', index], { text: '', position: rounded(position) }));
  mark([noteId(index)]);
  focusShape(noteId(index), 'textarea');
}

export const wire = (ends: Ends): void => draw((file) => (refused(refusal(file, ends)) ? file : connect(file, ends)));

/** With `onto`, the one node that moved is also spliced into that wire. */
export function move(positions: Record<string, Position>, onto?: Ends, gesture?: string): void {
  draw((file) => {
    let moved = moveNodes(file, positions);
    for (const [id, position] of Object.entries(positions)) {
      const index = noteIndex(id);
      if (index !== undefined) moved = setIn(moved, ['notes', index, 'position'], rounded(position));
      else if (onto) moved = join(moved, id, onto);
    }
    return moved;
  }, gesture);
}

export function deleteSelection(): void {
  const ids = selectedIds();
  // A box selects the wires of its nodes too, and those are rejoined or go with them.
  const wires = useGraph
    .getState()
    .edges.filter(({ selected, source, target }) => selected && !ids.includes(source) && !ids.includes(target));
  mark([]);
  draw((file) => {
    const cut = wires.reduce(
      (rest, { source, target }) => disconnect(rest, { from: source, to: target }, schemaOf),
      file,
    );
    return ids.reduceRight((rest, id) => {
      const index = noteIndex(id);
      return index === undefined ? removeAndRejoin(rest, id) : setIn(rest, ['notes', index], undefined);
    }, cut);
  });
  select();
}

export async function tidy(): Promise<void> {
  const { layOut } = await import('./layout.ts');
  editDrawn((file) => {
    const below = Math.max(
      0,
      ...useGraph
        .getState()
        .nodes.map(({ type, position, height = 0 }) => (type === 'note' ? position.y + height + 40 : 0)),
    );
    return moveNodes(file, layOut(Object.keys(file.nodes), file.edges, { x: 0, y: below }));
  });
  askToFit();
}
