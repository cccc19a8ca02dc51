import { navigate } from 'wouter/use-hash-location';
import { forgetDraft, networkApi, resetTo, useDraft } from '../state/draft.ts';
import { confirm } from '../ui/dialog.tsx';
import { toast } from '../ui/toast.tsx';
import { askBeforeDropping } from './ask-before-dropping.ts';
import { readDeployed } from './deployed.ts';

function leave(): void {
  forgetDraft();
  navigate(`/${useDraft.getState().tenant}/networks`);
}

export async function discardDraft(): Promise<void> {
  const deployed = await readDeployed();
  const exists = deployed.version > 0;
  const body = exists
    ? `The draft goes back to version ${deployed.version}. Undo brings your changes back.`
    : 'This network is not deployed, so nothing of it will be left.';
  if (!(await confirm({ title: 'Discard the draft?', body, action: 'Discard', danger: true }))) return;
  if (exists) resetTo(deployed);
  else leave();
}

export async function deleteNetwork(): Promise<void> {
  const { network } = useDraft.getState();
  const api = networkApi();
  const body = 'It stops running, and its history and your draft are removed for good.';
  if (!(await confirm({ title: `Delete ${network}?`, body, action: 'Delete', danger: true }))) return;
  if (!(await askBeforeDropping((discard) => api.delete({ discard }).then(() => true)))) return;
  leave();
  toast(`Deleted ${network}.`);
}
