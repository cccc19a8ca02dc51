import type { NetworkFile } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-hash-location';
import { networkPath } from '../network/location.ts';
import { UNDEPLOYED } from '../state/draft.ts';
import { draftNames, storeDraft } from '../state/draft-storage.ts';
import { client, failedWith } from '../state/session.ts';
import { NameDialog } from '../ui/name-dialog.tsx';

async function isTaken(tenant: string, name: string): Promise<boolean> {
  try {
    await client.tenant(tenant).network(name).read();
    return true;
  } catch (error) {
    if (failedWith(error, 404)) return draftNames(tenant).includes(name);
    throw error;
  }
}

/** Asks for a name, and opens `file` under it as a draft. Nothing is deployed. */
export function NewNetwork({
  tenant,
  file,
  onClose,
}: {
  tenant: string;
  file: NetworkFile;
  onClose(): void;
}): ReactNode {
  const create = async (name: string): Promise<void> => {
    if (await isTaken(tenant, name))
      throw new Error(`There is already a network called "${name}". Choose another name.`);
    storeDraft(tenant, name, { file: { ...file, name }, base: UNDEPLOYED });
    navigate(networkPath(tenant, name));
  };
  return <NameDialog title="New network" suggestion={file.name} create={create} onClose={onClose} />;
}
