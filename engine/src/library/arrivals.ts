import type { Draft, Sending } from '../external/sending.ts';
import type { Deployment, LiveNode } from '../networks/deployment.ts';
import type { Scope } from '../scope.ts';
import { Redeployed } from '../store/store.ts';
import { inBatch, tooSlowToCheck } from './errors.ts';
import type { Inspector } from './inspector.ts';
import { unsent } from './inspectors.ts';

const LONGEST_MS = 30_000;

/** Messages from outside, with the auditor's attributes. It refuses all if their type refuses one. */
export async function inspectDrafts(
  inspector: Inspector,
  node: string,
  drafts: readonly Draft[],
  field?: string,
): Promise<Draft[]> {
  const messages = drafts.map(
    ({ body, cause, group = cause?.envelope.group, attributes = cause?.envelope.attributes }) =>
      unsent(inspector.type, node, { body, group, attributes }),
  );
  const stopAt = performance.now() + LONGEST_MS;
  const { results, error } = await inspector.inspect(messages, () => performance.now() > stopAt);
  if (error) throw field ? inBatch(error, field, results.length) : error;
  if (results.length < drafts.length) throw tooSlowToCheck(inspector.type, LONGEST_MS);
  return drafts.map((draft, index) => ({ ...draft, attributes: results[index] }));
}

/** Has each sending inspected as what `node` sends. False if they are several, and one of them is refused. */
export async function inspectSendings(
  scope: Scope,
  deployment: Deployment,
  node: LiveNode,
  sendings: readonly Sending[],
): Promise<boolean> {
  const inspector = scope.inspectors.of(node.sends);
  if (!inspector) return true;
  const outcomes = await Promise.allSettled(sendings.map((sending) => sending.inspect(inspector, node.name)));
  const refusal = outcomes.find((outcome) => outcome.status === 'rejected');
  if (!refusal || sendings.length > 1) return !refusal;
  // No commit follows that would notice an old version of the network.
  if ((await scope.deployments.current(deployment.name)).guard.stamp !== deployment.guard.stamp) throw new Redeployed();
  throw refusal.reason;
}
