import type { NodeAddress } from '../external/send.ts';
import { MillraceError } from '../model/errors.ts';
import type { Json } from '../model/wire.ts';
import { quoted } from '../model/words.ts';
import type { Deployment, LiveNode } from '../networks/deployment.ts';
import { noSuch } from '../networks/errors.ts';
import { ownName } from '../runtime/memory-session.ts';
import { memoryKey, readMemory, resetMemory } from '../store/memory.ts';

/** A step is named as `pipeline/step`. */
function nodeOrStep(deployment: Deployment, name: string): LiveNode {
  const [outer = '', inner] = name.split('/');
  if (inner === undefined) return deployment.node(name);
  const steps = new Map(deployment.node(outer).pipeline?.steps.map((step) => [`${outer}/${step.name}`, step]));
  const step = steps.get(name);
  if (!step) throw noSuch('node', name, [...steps.keys()]);
  return step;
}

function placeOf({ scope, node: name }: NodeAddress, deployment: Deployment): { uid: string; key: string } {
  const { uid, type, nodeType } = nodeOrStep(deployment, name);
  if (nodeType.cursor) return { uid, key: memoryKey(scope.store, uid, ownName('cursor')) };
  throw new MillraceError('NO_CURSOR', `Node ${quoted(name)} has the type ${type}, which keeps no cursor.`, {
    kind: 'conflict',
    fix: 'Name a node that polls.',
  });
}

export async function readCursor(address: NodeAddress): Promise<Json | undefined> {
  const { store, deployments } = address.scope;
  const { uid, key } = placeOf(address, await deployments.current(address.network));
  return (await readMemory(store, uid, [key]))[0]?.value;
}

export const resetCursor = (address: NodeAddress, value?: Json): Promise<void> =>
  address.scope.deployments.use(address.network, async (deployment) => {
    const { uid, key } = placeOf(address, deployment);
    await resetMemory(address.scope.store, deployment.guard, uid, [{ key, value }]);
  });
