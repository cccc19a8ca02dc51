import type { Uploads } from '../bulk/uploads.ts';
import { LIMITS } from '../model/limits.ts';
import type { Message, Output } from '../model/message.ts';
import type { BatchResult } from '../model/node-type.ts';
import type { Deployment, LiveEdge } from '../networks/deployment.ts';
import type { Scope } from '../scope.ts';
import type { Plan } from '../store/commit.ts';
import type { Envelope } from '../store/frame.ts';
import { envelopesOf, type LaneView, type Offer } from '../store/lanes.ts';
import { asUnavailable } from '../store/redis.ts';
import { emit, needsSpilling, spilled } from './emit.ts';
import { killsItsProcess } from './failures.ts';
import { Outbox } from './outbox.ts';
import { informBreaker, type Result, settle } from './settle.ts';
import { Workbench } from './workbench.ts';

const FATAL_STARTS = 3;

/** A lane's messages as its node sees them. Only the head can have failed before. */
export const messagesOf = (edge: LiveEdge, envelopes: readonly Envelope[], trouble?: LaneView['trouble']): Message[] =>
  envelopes.map(({ id, trackingId, parents, type, group, attributes, hops, body }, index) => {
    const attempt = index === 0 ? (trouble?.context.attempts ?? 0) + 1 : 1;
    return { id, trackingId, parents, source: edge.from.name, type, group, attributes, hops, attempt, body };
  });

export interface Hop {
  readonly scope: Scope;
  readonly deployment: Deployment;
  readonly edge: LiveEdge;
  readonly offer: Offer;
  readonly uploads: Uploads;
  /** Fail the head message with this, without running it. */
  readonly refusal?: Error;
}

interface Gathered {
  readonly done: number;
  readonly filtered: number;
  readonly error?: Error;
}

/** Fills the outbox, until an edge or the commit is full. Messages past that point are run again. */
async function gather(
  hop: Hop,
  bench: Workbench,
  outbox: Outbox,
  { results, error }: BatchResult<readonly Output[]>,
): Promise<Gathered> {
  const { offer, uploads } = hop;
  // What was done outside should not be repeated just to keep a commit small.
  const [mostBytes, mostMessages] = bench.hadEffect ? [LIMITS.copyBytes, Infinity] : [LIMITS.commitBytes, offer.room];
  let done = 0;
  let filtered = 0;
  let tableBytes = 0;
  for (const input of bench.messages) {
    const outputs = results[done];
    if (!outputs) break;
    if (outbox.bytes + tableBytes > mostBytes || outbox.deepest >= mostMessages) return { done, filtered };
    try {
      emit(outbox, hop, input, needsSpilling(outputs) ? await spilled(outputs, uploads) : outputs);
    } catch (refusal) {
      if (asUnavailable(refusal)) throw refusal;
      return { done, filtered, error: refusal as Error };
    }
    if (outputs.length === 0) filtered++;
    tableBytes += bench.table.bytesOf(done++);
  }
  return { done, filtered, error };
}

/** Runs the head of a leased lane through its node, and says what to commit. */
export async function planHop(hop: Hop): Promise<Plan & Required<Pick<Plan, 'input'>>> {
  const { scope, deployment, edge, offer, uploads } = hop;
  const node = edge.to;
  const refusal = offer.starts >= FATAL_STARTS ? killsItsProcess(offer.starts) : hop.refusal;
  const began = performance.now();
  const running = scope.instances.of(deployment, node);
  const envelopes = envelopesOf(offer, Math.min(offer.max, running.pace));
  const bench = new Workbench(scope, uploads, messagesOf(edge, envelopes, offer.trouble));
  const results = refusal ? { results: [], error: refusal } : await running.process(bench);
  if (bench.table.broken) throw bench.table.broken;

  const outbox = new Outbox(deployment);
  const { done, filtered, error } = await gather(hop, bench, outbox, results);
  const envelope = envelopes[done];
  const result: Result = { done, failed: error && envelope && { envelope, error } };
  const settlement = settle(edge, offer.trouble, result, offer.now + Math.round(performance.now() - began));
  await informBreaker(scope.store, node, offer, result, settlement);
  const { count, trouble, letters, failed, lastError } = settlement;
  return {
    networkUid: deployment.uid,
    node: node.uid,
    revision: deployment.recordOf(node).revision,
    input: { lane: offer.lane, epoch: offer.epoch, position: offer.position, count, trouble },
    outputs: outbox.outputs,
    letters: [...outbox.letters, ...letters],
    table: bench.table.changes(done),
    counts: { received: count, sent: outbox.sent, filtered, failed },
    lastError,
    log: bench.logOf(result.failed ? done + 1 : done),
  };
}
