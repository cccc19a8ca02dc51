import { mustSpill, type Uploads } from '../bulk/uploads.ts';
import { LIMITS } from '../model/limits.ts';
import type { Message, Output } from '../model/message.ts';
import type { LiveEdge, LiveNode } from '../networks/deployment.ts';
import { cycleOverflow, tooManyCopies, tooManyHops, tooMuchOutput } from './failures.ts';
import type { Hop } from './hop.ts';
import { newOrigin, trackingId } from './ids.ts';
import { COPY_BYTES, type Outbox } from './outbox.ts';

/** Outputs past the hop limit become dead letters; when there are more than this, their input does in their place. */
const MOST_SPENT_OUTPUTS = 100;

export const typeOf = (node: LiveNode, { type }: Pick<Output, 'type'>): string =>
  node.sends ?? type ?? node.nodeType.sends ?? 'text';

const edgesFor = (node: LiveNode, { to }: Output): LiveEdge[] =>
  to ? to.flatMap((name) => node.outputs.get(name) ?? []) : [...node.outputs.values()];

type Place = Pick<Hop, 'deployment' | 'edge' | 'offer'>;

function checkSize(node: LiveNode, outputs: readonly Output[]): void {
  let bytes = 0;
  let copyBytes = 0;
  for (const { body, to } of outputs) {
    const inline = typeof body === 'string' ? Buffer.byteLength(body) : 0;
    bytes += inline;
    copyBytes += (inline + COPY_BYTES) * (to?.length ?? node.outputs.size);
  }
  if (outputs.length > LIMITS.outputs || bytes > LIMITS.outputBytes) throw tooMuchOutput();
  if (copyBytes > LIMITS.copyBytes) throw tooManyCopies();
}

/** Nothing holds back a message inside a cycle, so only this stops one that multiplies on every round. */
function checkCycle(
  { deployment, edge: { cycle, to: node }, offer }: Place,
  input: Message,
  outputs: readonly Output[],
): void {
  const { maxHops } = deployment.graph;
  const spent = input.hops >= maxHops;
  const crowded = cycle !== undefined && offer.cycleDepth > cycle.limit + LIMITS.outputs;
  if (!spent && !crowded) return;
  const onward = outputs.flatMap((output) => edgesFor(node, output)).filter((edge) => edge.cycle).length;
  if (spent && onward > MOST_SPENT_OUTPUTS) throw tooManyHops(maxHops);
  if (!spent && onward > 1) throw cycleOverflow();
}

export const needsSpilling = (outputs: readonly Output[]): boolean => outputs.some(({ body }) => mustSpill(body));

export async function spilled(outputs: readonly Output[], uploads: Uploads): Promise<Output[]> {
  const fitted: Output[] = [];
  for (const output of outputs) fitted.push({ ...output, body: await uploads.fit(output.body) });
  return fitted;
}

/** Puts the outputs of `input` in the outbox, all of them or none. Their bodies must fit in a frame. */
export function emit(outbox: Outbox, place: Place, input: Message, outputs: readonly Output[]): void {
  const node = place.edge.to;
  checkSize(node, outputs);
  checkCycle(place, input, outputs);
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
