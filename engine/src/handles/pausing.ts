import type { Pausable } from '../api.ts';
import { type PausingEvent, stepPausing } from '../machines/pausing.ts';
import type { Deployment, LiveEdge, LiveNode } from '../networks/deployment.ts';
import type { Scope } from '../scope.ts';
import { changeState, type StatePlace } from '../store/states.ts';

/** Something that can be paused, and what stands still while it is. */
export interface Target extends Pick<StatePlace, 'kind' | 'id'> {
  readonly nodes: readonly LiveNode[];
  readonly edges: readonly LiveEdge[];
}

export function pausable(
  { store, deployments }: Scope,
  network: string,
  targetIn: (deployment: Deployment) => Target,
): Pausable {
  const send = (event: PausingEvent): Promise<void> =>
    deployments.use(network, (deployment) => {
      const { kind, id, nodes, edges } = targetIn(deployment);
      const edgeUids = edges.map(({ uid }) => uid);
      return changeState(store, { kind, id, field: 'state', guard: deployment.guard }, (stored) => {
        const { state, wake, revive } = stepPausing(kind, stored, event);
        const wakes = { wakeEdges: edgeUids, wakeNodes: nodes.map(({ uid }) => uid) };
        return { becomes: state, revive: revive ? edgeUids : [], ...(wake && wakes) };
      });
    });
  return { pause: () => send({ type: 'pause' }), resume: () => send({ type: 'resume' }) };
}
