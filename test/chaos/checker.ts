/**
 * Judges a run from what was sent and what consumers saw. It imports nothing, so it cannot share a mistake with the engine.
 *
 * A consumer may be handed a message many times, so a delivery proves nothing. "Once between nodes" rests on four things:
 * - A message is in exactly one delivery whose ack succeeded. An ack is repeated until it is answered 200 or 409, by the
 *   next consumer if its own was killed, so no outcome is unknown. Messages are told apart by content, not by id, so a
 *   copy made at any hop arrives as a second one.
 * - Every delivery of a message has the same id, and no other message has it.
 * - The table's counters are exact, and each value of the get-then-set counter went to one message.
 * - Each node's own count of received messages is exact.
 */

export type Branch = 'left' | 'right';

/** An accepted message. It is split into `parts`, and each part takes every one of `branches`. */
export interface Sent {
  group: string;
  /** Rises within the group, in the order of sending. */
  serial: number;
  parts: number;
  branches: Branch[];
  /** Whether its parts add to the counters of their branches. */
  counted: boolean;
  digest: string;
}

export interface Arrival {
  id: string;
  branch: string;
  group: string;
  serial: number;
  part: number;
  digest: string;
  /** What the get-then-set counter stood at after this message. */
  ticket?: number;
}

export interface Handover {
  arrivals: Arrival[];
  acked: boolean;
}

export interface History {
  sent: Sent[];
  /** Each is noted before its ack is sent. A lane hands out nothing more until then, so this is the lanes' order. */
  handovers: Handover[];
  counters: Record<Branch, number>;
  received: Record<string, number>;
}

export interface Violation {
  kind: 'lost' | 'repeated' | 'reordered' | 'invented' | 'damaged' | 'id' | 'ticket' | 'counter' | 'node-count';
  detail: string;
}

const nameOf = ({ branch, group, serial, part }: Omit<Arrival, 'id' | 'digest'>) =>
  `${group} #${serial}.${part} by ${branch}`;

function* checkArrivals(sent: Sent[], settled: Arrival[]): Generator<Violation> {
  const expected = new Map<string, string>();
  for (const { group, serial, parts, branches, digest } of sent)
    for (const branch of branches)
      for (let part = 0; part < parts; part++) expected.set(nameOf({ branch, group, serial, part }), digest);

  const seen = new Set<string>();
  const latest = new Map<string, Arrival>();
  for (const arrival of settled) {
    const name = nameOf(arrival);
    if (seen.has(name)) {
      yield { kind: 'repeated', detail: name };
      continue;
    }
    seen.add(name);
    if (!expected.has(name)) yield { kind: 'invented', detail: name };
    else if (expected.get(name) !== arrival.digest) yield { kind: 'damaged', detail: name };
    // Order is promised within a group, and not across a fan-in.
    const stream = `${arrival.group} ${arrival.branch}`;
    const before = latest.get(stream);
    if (before && (arrival.serial - before.serial || arrival.part - before.part) < 0)
      yield { kind: 'reordered', detail: `${name} came after ${nameOf(before)}` };
    latest.set(stream, arrival);
  }
  for (const name of expected.keys()) if (!seen.has(name)) yield { kind: 'lost', detail: name };
}

function* checkIds(handovers: Handover[]): Generator<Violation> {
  const ids = new Map<string, string>();
  const taken = new Set<string>();
  for (const arrival of handovers.flatMap(({ arrivals }) => arrivals)) {
    const name = nameOf(arrival);
    const first = ids.get(name);
    if (first === arrival.id) continue;
    if (first) yield { kind: 'id', detail: `${name} came as both ${first} and ${arrival.id}` };
    else if (taken.has(arrival.id)) yield { kind: 'id', detail: `${name} has the id of another message` };
    ids.set(name, arrival.id);
    taken.add(arrival.id);
  }
}

function* checkTickets(settled: Arrival[], total: number): Generator<Violation> {
  const taken = new Set<number>();
  for (const arrival of settled) {
    const { ticket } = arrival;
    if (ticket === undefined) continue;
    if (ticket < 1 || ticket > total || taken.has(ticket))
      yield { kind: 'ticket', detail: `${nameOf(arrival)} has ticket ${ticket}, which is taken or out of range` };
    taken.add(ticket);
  }
  if (taken.size < total) yield { kind: 'ticket', detail: `${taken.size} different tickets arrived, not ${total}` };
}

export function check({ sent, handovers, counters, received }: History): Violation[] {
  const settled = handovers.flatMap(({ acked, arrivals }) => (acked ? arrivals : []));
  const partsOf = (messages: Sent[]) => messages.reduce((sum, { parts }) => sum + parts, 0);
  const byBranch = (messages: Sent[]) => ({
    left: partsOf(messages.filter(({ branches }) => branches.includes('left'))),
    right: partsOf(messages.filter(({ branches }) => branches.includes('right'))),
  });
  const { left, right } = byBranch(sent);
  const totals = byBranch(sent.filter(({ counted }) => counted));
  const compare = (kind: Violation['kind'], found: Record<string, number>, expected: Record<string, number>) =>
    Object.entries(expected)
      .filter(([name, count]) => found[name] !== count)
      .map(([name, count]) => ({ kind, detail: `${name} is ${found[name]}, not ${count}` }));
  return [
    ...checkArrivals(sent, settled),
    ...checkIds(handovers),
    ...checkTickets(settled, totals.right),
    ...compare('counter', counters, totals),
    ...compare('node-count', received, { split: sent.length, route: partsOf(sent), left, right, out: left + right }),
  ];
}
