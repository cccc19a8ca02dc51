import type { NodeAddress } from '../external/send.ts';
import { unsent } from '../library/inspectors.ts';
import { MillraceError } from '../model/errors.ts';
import { PIPELINE_LIMITS } from '../model/pipeline.ts';
import type { Backfill, BackfillRequest } from '../model/wire.ts';
import { Outbox } from '../runtime/outbox.ts';
import { queuedRuns, type RunWrite } from '../store/runs.ts';
import { pipelineNode } from './errors.ts';
import { partitionsIn } from './partitions.ts';
import { newRun } from './start.ts';

const noRoom = (detail: string): MillraceError =>
  new MillraceError('BACKFILL_FULL', detail, {
    kind: 'full',
    fix: 'Let the runs that wait end first, or backfill fewer partitions.',
    retryAfterMs: 5000,
  });

/** Starts a run for each partition of a range, all or none, as if a tick had come for each. */
export function backfill({ scope, network, node: name }: NodeAddress, range: BackfillRequest): Promise<Backfill> {
  const partitions = partitionsIn(range);
  return scope.deployments.use(network, async (deployment) => {
    const node = pipelineNode(deployment.node(name));
    if ((await queuedRuns(scope.store, node.uid)) + partitions.length > PIPELINE_LIMITS.queued)
      throw noRoom(`A pipeline may have ${PIPELINE_LIMITS.queued} runs waiting.`);
    const outbox = new Outbox(deployment, { node });
    const runs: RunWrite[] = [];
    for (const each of partitions) {
      const id = deployment.origins.next();
      const message = {
        ...unsent(each.scheduledAt ? 'timer' : 'json', name, { body: JSON.stringify(each) }),
        id,
        trackingId: id,
      };
      outbox.trail?.begin(id, []);
      outbox.trail?.mark('held', [message]);
      runs.push(await newRun({ scope, deployment, node }, message, each.partition));
      await scope.turn();
    }
    const plan = { networkUid: deployment.uid, node: node.uid, guard: deployment.guard, ...outbox.contents() };
    // Only a command that was sent twice finds that the runs are there already.
    const { refused } = await scope.commit({ ...plan, runs, admit: 0, counts: { received: runs.length } });
    if (refused === 'full') throw noRoom("The tenant's quota, or Redis, has no room for more runs.");
    return { runs: runs.map(({ run }) => ({ id: run.id, partition: run.key.partition })) };
  });
}
