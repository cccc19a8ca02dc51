import { MillraceError } from '../model/errors.ts';
import type { Deployment, LiveNode } from '../networks/deployment.ts';
import type { Fullness } from '../store/commit.ts';

const RETRY_AFTER_MS = 1000;

export function fullError({ graph }: Deployment, full: Fullness): MillraceError {
  const refusal = (code: string, detail: string, remedy: string): MillraceError =>
    new MillraceError(code, detail, {
      kind: 'full',
      fix: `Nothing was stored. Send it again once the backlog has drained, or ${remedy}.`,
      retryAfterMs: RETRY_AFTER_MS,
    });
  if (full.cause !== 'edge') {
    return full.cause === 'quota'
      ? refusal(
          'QUOTA_FULL',
          "The tenant's waiting messages, dead letters and idempotency keys fill its quota.",
          'delete dead letters',
        )
      : refusal('STORE_FULL', 'Redis is close to its memory limit.', 'give Redis more memory');
  }
  const edge = graph.edges.get(full.edge);
  const what = `${edge?.cycle ? 'cycle through' : 'edge'} ${edge?.from.name} → ${edge?.to.name}`;
  return refusal('EDGE_FULL', `The ${what} has no room for this.`, 'raise its maxDepth');
}

const conflict = (code: string, detail: string, fix: string): MillraceError =>
  new MillraceError(code, detail, { kind: 'conflict', fix });

/** The ways in from outside, each named for what a node type must have. */
export type Door = 'external' | 'hook' | 'listen';

/** The node, if a program outside may do `action` as it. */
export function externalNode(
  deployment: Deployment,
  name: string,
  action: 'send' | 'receive' | 'settle',
  door: Door = 'external',
): LiveNode {
  const node = deployment.node(name);
  if (!node.nodeType[door]) {
    throw conflict(
      'NOT_EXTERNAL',
      `Node "${name}" is a ${node.type}, so it cannot be used from outside.`,
      'Use a node of type external.',
    );
  }
  if (action === 'send' && node.outputs.size === 0) {
    throw conflict(
      'NO_OUT_EDGE',
      `No edge leaves "${name}", so its messages would go nowhere.`,
      `Add an edge from "${name}".`,
    );
  }
  if (action === 'receive' && node.inputs.length === 0) {
    throw conflict(
      'NO_IN_EDGE',
      `No edge leads to "${name}", so it has nothing to receive.`,
      `Add an edge to "${name}".`,
    );
  }
  return node;
}

export const leaseLost = (): MillraceError =>
  conflict(
    'LEASE_LOST',
    'The receipt is no longer good: its messages were handed out again, settled another way, or removed.',
    'Receive again. To keep a lease for longer, ask for a larger leaseMs or extend it.',
  );
