import { type ReactNode, useEffect, useState } from 'react';
import { NotFound } from '../shell/not-found.tsx';
import { networkApi, openDraft, resetTo, useDraft } from '../state/draft.ts';
import type { Base } from '../state/draft-storage.ts';
import { draftNames } from '../state/draft-storage.ts';
import { loadLibraryNames } from '../state/library.ts';
import { useLive, watchLive } from '../state/live.ts';
import { loadNodeTypes } from '../state/node-types.ts';
import { watchProblems } from '../state/problems.ts';
import { client, failedWith } from '../state/session.ts';
import { Loaded, Loading } from '../ui/states.tsx';
import { toastError } from '../ui/toast.tsx';
import { useLoad } from '../ui/use-load.ts';
import { Workspace } from './workspace.tsx';

interface Props {
  tenant: string;
  network: string;
}

async function readDeployed({ tenant, network }: Props): Promise<{ deployed?: Base }> {
  await Promise.all([loadNodeTypes(), loadLibraryNames(tenant)]);
  try {
    return { deployed: await client.tenant(tenant).network(network).read() };
  } catch (error) {
    if (failedWith(error, 404)) return {};
    throw error;
  }
}

/** While the draft has no changes of its own, it follows what others deploy. */
function useFollowDeploys(): void {
  const version = useLive(({ status }) => status?.version ?? 0);
  const isBehind = useDraft(({ base, dirty }) => !dirty && base.version < version);
  useEffect(() => {
    if (!isBehind) return;
    let wanted = true;
    networkApi()
      .read(version)
      .then((base) => wanted && resetTo(base), toastError);
    return () => {
      wanted = false;
    };
  }, [isBehind, version]);
}

function OpenNetwork({ tenant, network, deployed }: Props & { deployed?: Base }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const isDeployed = useDraft(({ base }) => base.version > 0);
  useEffect(() => {
    setOpen(openDraft(tenant, network, deployed));
    return watchProblems();
  }, [tenant, network, deployed]);
  useEffect(
    () => (isOpen && isDeployed ? watchLive(tenant, network) : undefined),
    [isOpen, isDeployed, tenant, network],
  );
  useFollowDeploys();
  return isOpen ? <Workspace /> : <Loading />;
}

export function NetworkPage({ tenant, network }: Props): ReactNode {
  const load = useLoad(async () => {
    const { deployed } = await readDeployed({ tenant, network });
    return { deployed, exists: deployed !== undefined || draftNames(tenant).includes(network) };
  }, [tenant, network]);
  return (
    <Loaded load={load}>
      {({ deployed, exists }) =>
        exists ? <OpenNetwork tenant={tenant} network={network} deployed={deployed} /> : <NotFound />
      }
    </Loaded>
  );
}
