import { networkApi } from '../state/draft.ts';
import { confirm } from '../ui/dialog.tsx';
import { plural } from '../ui/format.ts';
import { toast } from '../ui/toast.tsx';

/** With no ids, all of them. Gives whether it went ahead. */
export type LetterAction = (ids?: readonly string[]) => Promise<boolean>;

export const replayLetters: LetterAction = async (ids) => {
  const { replayed } = await networkApi().deadLetters.replay(ids);
  if (replayed > 0) toast(`Replayed ${plural(replayed, 'message')}.`);
  else toast('Nothing was replayed. The letters, or their edges, no longer exist.', 'danger');
  return true;
};

export const deleteLetters: LetterAction = async (ids) => {
  const { deadLetters } = networkApi();
  const title = `Delete ${ids ? plural(ids.length, 'dead letter') : 'all dead letters'}?`;
  if (!(await confirm({ title, body: 'This cannot be undone.', action: 'Delete', danger: true }))) return false;
  toast(`Deleted ${plural((await deadLetters.delete(ids)).deleted, 'dead letter')}.`);
  return true;
};
