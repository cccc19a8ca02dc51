import { Panel, useReactFlow } from '@xyflow/react';
import { Maximize, Network, StickyNote, Trash2, ZoomIn, ZoomOut } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { select, selectIn } from '../network/location.ts';
import { useCommand } from '../state/commands.ts';
import { drawsSteps, useDraft } from '../state/draft.ts';
import { leadsOn } from '../state/node-types.ts';
import { useCanWrite } from '../state/session.ts';
import { isPipeline } from '../state/steps.ts';
import { IconButton } from '../ui/button.tsx';
import { toastError } from '../ui/toast.tsx';
import { addNote, deleteSelection, freePlace, tidy } from './actions.ts';
import { chooseTarget, chooseType } from './choosers.tsx';
import { useClipboard } from './clipboard.ts';
import { CARD, mark, NOTE, type Shape, useGraph } from './graph.ts';
import { FIT, useFitWhenAsked, useFollowPath, useFollowSelection, useOpenPlace } from './view.ts';

function onlyCard(nodes: Shape[]): Shape | undefined {
  const [first, second] = nodes.filter(({ selected }) => selected);
  return !second && first?.type === 'card' ? first : undefined;
}

/** The canvas's commands, with buttons for the commonest. */
export const Toolbar = memo(function Toolbar(): ReactNode {
  const flow = useReactFlow();
  const place = useOpenPlace();
  const disabled = !useCanWrite();
  const hasShapes = useGraph(({ nodes }) => nodes.some(({ selected }) => selected));
  const chosenWire = useGraph(({ edges }) => edges.find(({ selected }) => selected));
  const card = useGraph(({ nodes }) => onlyCard(nodes)?.id);
  const opens = useDraft(({ file, pipeline }) => !pipeline && card !== undefined && isPipeline(file.nodes[card]));
  const cannotDelete = disabled || !(hasShapes || chosenWire);
  const fit = (): unknown => flow.fitView(FIT);
  const layOut = (): unknown => tidy().catch(toastError);
  const note = (): void => addNote(place(NOTE));
  const add = (): void => {
    const last = onlyCard(useGraph.getState().nodes);
    if (last && leadsOn(last.data.kind ?? ''))
      chooseType(freePlace({ x: last.position.x + CARD.width + 136, y: last.position.y }), { from: last.id });
    else chooseType(place(), hasShapes ? {} : { from: chosenWire?.source, to: chosenWire?.target });
  };
  const clear = (): void => {
    mark([]);
    select();
  };
  useFollowSelection();
  useFollowPath();
  useFitWhenAsked();
  useClipboard(place, hasShapes);
  useCommand({ title: card ? `Add a node after ${card}` : 'Add a node', shortcut: 'a', disabled, run: add });
  useCommand({
    title: 'Connect to a node',
    shortcut: 'c',
    disabled: disabled || !card,
    run: () => card && chooseTarget(card),
  });
  useCommand({ title: 'Add a note', shortcut: 'n', disabled: disabled || drawsSteps(), run: note });
  useCommand({ title: 'Open the steps', shortcut: 'o', disabled: !opens, run: () => selectIn(card) });
  useCommand({ title: 'Delete the selection', shortcut: 'delete', disabled: cannotDelete, run: deleteSelection });
  useCommand({
    title: 'Backspace',
    shortcut: 'backspace',
    unlisted: true,
    disabled: cannotDelete,
    run: deleteSelection,
  });
  useCommand({
    title: 'Select all',
    shortcut: 'mod+a',
    run: () => mark(useGraph.getState().nodes.map(({ id }) => id)),
  });
  useCommand({ title: 'Select nothing', shortcut: 'escape', run: clear });
  useCommand({ title: 'Lay out automatically', shortcut: 'l', disabled, run: layOut });
  useCommand({ title: 'Fit to view', shortcut: 'f', run: fit });
  useCommand({ title: 'Zoom in', shortcut: '=', run: () => flow.zoomIn() });
  useCommand({ title: 'Zoom out', shortcut: '-', run: () => flow.zoomOut() });
  return (
    <Panel position="bottom-left" className="canvas-tools">
      <IconButton tip="top" icon={ZoomIn} label="Zoom in" onClick={() => flow.zoomIn()} />
      <IconButton tip="top" icon={ZoomOut} label="Zoom out" onClick={() => flow.zoomOut()} />
      <IconButton tip="top" icon={Maximize} label="Fit to view" onClick={fit} />
      <IconButton tip="top" icon={Network} label="Lay out automatically" disabled={disabled} onClick={layOut} />
      {!drawsSteps() && (
        <IconButton tip="top" icon={StickyNote} label="Add a note" disabled={disabled} onClick={note} />
      )}
      <IconButton
        tip="top"
        icon={Trash2}
        label="Delete the selection"
        disabled={cannotDelete}
        onClick={deleteSelection}
      />
    </Panel>
  );
});
