import { mustSpill, type Uploads } from '../bulk/uploads.ts';
import { LIMITS } from '../model/limits.ts';
import type { Message, Output } from '../model/message.ts';
import type { LiveEdge, LiveNode } from '../networks/deployment.ts';
import type { Offer } from '../store/lanes.ts';
import { cycleOverflow, tooManyCopies, tooMuchOutput } from './failures.ts';
import { newOrigin, trackingId } from './ids.ts';
import type { Outbox } from './outbox.ts';

/** What a copy takes besides its body, roughly. */
const ENVELOPE_BYTES = 100;

export const typeOf = (node: LiveNode, { type }: Pick<Output, 'type'>): string =>
  node.sends ?? type ?? node.nodeType.sends ?? 'text';

const edgesFor = (node: LiveNode, { to }: Output): LiveEdge[] =>
  to ? to.flatMap((name) => node.outputs.get(name) ?? []) : [...node.outputs.values()];

/** Throws if one message's outputs are past a limit. */
function checkYield(cameBy: LiveEdge, outputs: readonly Output[], { cycleDepth }: Offer): void {
  const node = cameBy.to;
  let bytes = 0;
  let copyBytes = 0;
  for (const { body, to } of outputs) {
    const inline = typeof body === 'string' && !mustSpill(body) ? Buffer.byteLength(body) : 0;
    bytes += inline;
    copyBytes += (inline + ENVELOPE_BYTES) * (to?.length ?? node.outputs.size);
  }
  if (outputs.length > LIMITS.outputs || bytes > LIMITS.outputBytes) throw tooMuchOutput();
  if (copyBytes > LIMITS.copyBytes) throw tooManyCopies();
  // Nothing holds back a message inside a cycle, so only this stops one that doubles on every round.
  const { cycle } = cameBy;
  if (!cycle || cycleDepth <= cycle.limit + LIMITS.outputs) return;
  if (outputs.flatMap((output) => edgesFor(node, output)).filter((edge) => edge.cycle === cycle).length > 1)
    throw cycleOverflow();
}

export const needsSpilling = (outputs: readonly Output[]): boolean => outputs.some(({ body }) => mustSpill(body));

export async function spilled(outputs: readonly Output[], uploads: Uploads): Promise<Output[]> {
  const fitted: Output[] = [];
  for (const output of outputs) fitted.push({ ...output, body: await uploads.fit(output.body) });
  return fitted;
}

/** Puts the outputs of `input` in the outbox, all of them or none. Their bodies must fit in a frame. */
export function emit(outbox: Outbox, cameBy: LiveEdge, offer: Offer, input: Message, outputs: readonly Output[]): void {
  checkYield(cameBy, outputs, offer);
  const node = cameBy.to;
  const { group, attributes, hops } = input;
  const origin = outputs.length > 1 || outputs[0]?.part ? newOrigin() : undefined;
  const parents = origin ? [input.trackingId] : input.parents;
  outputs.forEach((output, index) => {
    const tracking = origin ? trackingId(origin, index) : input.trackingId;
    const message = {
      trackingId: tracking,
      parents,
      type: typeOf(node, output),
      group,
      attributes,
      hops,
      body: output.body,
    };
    outbox.send(output.to ? edgesFor(node, output) : node.outputs.values(), message, input.id, index);
  });
}
