import { formatNetworkFile } from '@millrace/engine/model';
import { useDraft } from '../state/draft.ts';

/** Saves the draft, written as the CLI writes a network. */
export function exportDraft(): void {
  const { network, file } = useDraft.getState();
  const href = URL.createObjectURL(new Blob([formatNetworkFile(file)], { type: 'application/yaml' }));
  Object.assign(document.createElement('a'), { href, download: `${network}.yaml` }).click();
  URL.revokeObjectURL(href);
}
