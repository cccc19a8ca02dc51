import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, EdgeStatus, NetworkClient } from '@millrace/client';
import { LIMITS } from '@millrace/engine/model';
import { edgeName, troubleLines } from '../failures.ts';
import { printBody } from '../outputs.ts';
import { counted, notice } from '../terminal.ts';
import { firstHolder, holdersOf } from './holders.ts';
import { lookAtRuns } from './pipelines.ts';
import type { Plan } from './plan.ts';

const POLL_MS = 15;

export interface Run {
  readonly client: Client;
  readonly network: NetworkClient;
  readonly plan: Plan;
  readonly signal: AbortSignal;
  expireHeld(node: string): Promise<void>;
}

/** Takes one delivery from each sink in turn, so that bodies never interleave. Gives whether there was any. */
async function receiveOnce({ client, network, plan }: Run): Promise<boolean> {
  let any = false;
  for (const name of plan.sinks) {
    const node = network.node(name);
    const { receipt, messages } = await node.receive({ max: LIMITS.receiveMessages, leaseMs: 3_600_000 });
    if (receipt === null) continue;
    if (plan.printed.includes(name)) for (const message of messages) await printBody(client, message);
    await node.ack({ receipt });
    any = true;
  }
  return any;
}

/** The halted edges, those into `blocked` nodes, and all that lead to them, none of which need ever empty. */
function heldUp(edges: EdgeStatus[], blocked: readonly string[]): Set<EdgeStatus> {
  const held = new Set(edges.filter(({ state, to }) => state === 'halted' || blocked.includes(to)));
  for (const { from } of held) for (const edge of edges) if (edge.to === from) held.add(edge);
  return held;
}

/**
 * Prints what arrives until all is sent and handled, or until a halt, once what had passed it has arrived. When nothing
 * more can reach a node that holds messages, its wait is cut short.
 */
export async function drain(run: Run, allSent: () => boolean): Promise<EdgeStatus[]> {
  const announced = new Set<string>();
  let before: number | undefined;
  for (;;) {
    run.signal.throwIfAborted();
    if (await receiveOnce(run)) continue;
    const sent = allSent();
    const status = await run.network.status();
    const { edges } = status;
    for (const edge of edges.filter((each) => each.state === 'waiting' && !announced.has(edgeName(each)))) {
      announced.add(edgeName(edge));
      notice(...troubleLines(edge));
    }
    const runs = await lookAtRuns(run.network, run.plan);
    for (const lines of runs.waits) if (announced.size < announced.add(lines.join()).size) notice(...lines);
    const held = heldUp(edges, runs.blocked);
    const relaying = holdersOf(status).some(
      (name) => run.plan.emitters.includes(name) && ![...held].some(({ from }) => from === name),
    );
    const quiet =
      (sent || held.size > 0) && !relaying && !runs.busy && edges.every((edge) => edge.depth === 0 || held.has(edge));
    // A message that moves while the edges are being counted could be missed, so two counts must agree.
    const delivered = quiet ? edges.reduce((sum, edge) => sum + edge.delivered, 0) : undefined;
    if (quiet && delivered === before) {
      const holder = firstHolder(status);
      if (holder === undefined || held.size > 0) {
        for (const name of holdersOf(status))
          notice(`${name} still held ${counted(status.nodes[name]?.held ?? 0, 'message')}.`);
        return edges;
      }
      await run.expireHeld(holder);
    }
    before = delivered;
    await sleep(POLL_MS);
  }
}
