import type { NetworkClient } from '@millrace/client';
import type { NetworkFile } from '@millrace/engine/wire';
import { create } from 'zustand';
import { toast } from '../ui/toast.tsx';
import { type Base, claimDraft, ownKey, storeDraft } from './draft-storage.ts';
import { nodeOf } from './edits.ts';
import { type History, record, stepBack, stepForward } from './history.ts';
import { client } from './session.ts';
import { stepsAsNetwork, withSteps } from './steps.ts';

export interface Draft extends History {
  tenant: string;
  network: string;
  /** What the draft started from. Deploy with its version, so that a stale deploy is refused. */
  base: Base;
  dirty: boolean;
  /** The pipeline whose steps are on the canvas, if any. */
  pipeline?: string;
  /** What the canvas and the inspector show: the file, or that pipeline's steps as a network. */
  drawn: NetworkFile;
}

export const UNDEPLOYED: Base = { version: 0, file: { nodes: {} } };

/** The open network. Change it only through the functions below. */
export const useDraft = create<Draft>(() => ({
  tenant: '',
  network: '',
  base: UNDEPLOYED,
  file: UNDEPLOYED.file,
  drawn: UNDEPLOYED.file,
  past: [],
  future: [],
  dirty: false,
}));

function save(): void {
  const { tenant, network, file, base, dirty } = useDraft.getState();
  try {
    storeDraft(tenant, network, dirty ? { file, base } : undefined);
  } catch {
    toast('This browser has no room to keep the draft. Deploy or export it before you leave.', 'danger');
  }
}

const drawnOf = (file: NetworkFile, pipeline?: string): NetworkFile =>
  pipeline ? stepsAsNetwork(nodeOf(file, pipeline)) : file;

function update(change: Partial<Draft>): void {
  const next = { ...useDraft.getState(), ...change };
  useDraft.setState({
    ...next,
    drawn: drawnOf(next.file, next.pipeline),
    dirty: next.base.version === 0 || JSON.stringify(next.file) !== JSON.stringify(next.base.file),
  });
  save();
}

addEventListener('storage', ({ key }) => {
  const { tenant, network } = useDraft.getState();
  if (key === ownKey(tenant, network)) save();
});

/** Opens the stored draft, or else what is deployed. False if there is neither. */
export function openDraft(tenant: string, network: string, deployed: Base | undefined): boolean {
  const draft = claimDraft(tenant, network) ?? (deployed && { file: deployed.file, base: deployed });
  if (draft) update({ tenant, network, ...draft, past: [], future: [], last: undefined });
  return draft !== undefined;
}

/** One undoable step. Name a `gesture`, such as `price.code`, to merge a burst of typing or dragging. */
export const edit = (change: (file: NetworkFile) => NetworkFile, gesture?: string): void => {
  const draft = useDraft.getState();
  update(record(draft, change(draft.file), Date.now(), gesture));
};

/** As `edit`, but of what is `drawn`. */
export function editDrawn(change: (drawn: NetworkFile) => NetworkFile, gesture?: string): void {
  const { pipeline, drawn } = useDraft.getState();
  const changed = change(drawn);
  if (changed === drawn) return;
  edit((file) => (pipeline ? withSteps(file, pipeline, changed) : changed), gesture && `${pipeline ?? ''}/${gesture}`);
}

/** Draws a pipeline's steps, or with nothing the network. The canvas and the inspector are made anew for each. */
export const drawPipeline = (pipeline?: string): void =>
  useDraft.setState(({ file }) => ({ pipeline, drawn: drawnOf(file, pipeline) }));

export const drawsSteps = (): boolean => useDraft.getState().pipeline !== undefined;

export const undo = (): void => update(stepBack(useDraft.getState()));
export const redo = (): void => update(stepForward(useDraft.getState()));

/** Says what is deployed now, and keeps the draft as it is. */
export const rebase = (base: Base): void => update({ base });

/** Drops the draft's changes in favour of `base`. Undo brings them back. */
export function resetTo(base: Base): void {
  update({ ...record(useDraft.getState(), base.file, Date.now()), base });
}

/** Drops the stored draft, before leaving a network that was deleted or never deployed. */
export function forgetDraft(): void {
  useDraft.setState({ dirty: false });
  save();
}

/** The open network on the server. */
export function networkApi(): NetworkClient {
  const { tenant, network } = useDraft.getState();
  return client.tenant(tenant).network(network);
}
