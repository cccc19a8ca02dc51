import type { LaneSnapshot } from '../machines/lane.ts';
import type { Json } from '../model/wire.ts';
import type { Graph, LiveEdge } from '../networks/deployment.ts';
import type { Outbox } from '../runtime/outbox.ts';
import type { Envelope } from '../store/frame.ts';
import type { Letter } from '../store/letters.ts';
import type { Ledger } from './ledger.ts';

export interface Lane {
  readonly name: string;
  readonly edge: LiveEdge;
  /** `serial` counts messages across all lanes. */
  readonly waiting: { envelope: Envelope; serial: number }[];
  position: number;
  notBefore: number;
  trouble?: LaneSnapshot;
  /** Of a head message that asked to be run again. Its node keeps real time, so `resumeAt` is real too. */
  progress?: { value: Json; emitted: number; resumeAt: number };
}

/** The edges of a network under test, and all that has passed along them. */
export class Traffic {
  /** By the name of the node that they were sent to. */
  readonly received = new Map<string, Envelope[]>();
  readonly letters: Omit<Letter, 'edge' | 'attempts'>[] = [];
  readonly #graph: Graph;
  readonly #ledger: Ledger;
  readonly #lanes = new Map<string, Lane>();
  #serial = 0;

  constructor(graph: Graph, ledger: Ledger) {
    this.#graph = graph;
    this.#ledger = ledger;
  }

  take({ outputs, letters, bytes }: Outbox): void {
    this.#ledger.spend('bytes', bytes);
    this.#ledger.spend('messages', letters.length);
    this.letters.push(...letters);
    for (const { edge: uid, lane: index, envelopes } of outputs) {
      this.#ledger.spend('messages', envelopes.length);
      const edge = this.#graph.edges.get(uid) as LiveEdge;
      const name = `${uid}:${index}`;
      const lane = this.#lanes.get(name) ?? { name, edge, waiting: [], position: 0, notBefore: 0 };
      const received = this.received.get(edge.to.name) ?? [];
      this.#lanes.set(name, lane);
      this.received.set(edge.to.name, received);
      received.push(...envelopes);
      for (const envelope of envelopes) lane.waiting.push({ envelope, serial: this.#serial++ });
    }
  }

  /** The lane that is due first; of those due now, the one whose message is oldest. */
  next(): Lane | undefined {
    const dueAt = ({ notBefore }: Lane): number => Math.max(notBefore, this.#ledger.now);
    const serial = ({ waiting }: Lane): number => waiting[0]?.serial ?? 0;
    let first: Lane | undefined;
    for (const lane of this.#lanes.values()) {
      if (lane.waiting.length === 0 || lane.trouble?.value === 'halted') continue;
      if (!first || (dueAt(lane) - dueAt(first) || serial(lane) - serial(first)) < 0) first = lane;
    }
    return first;
  }

  /** The messages that are failing at the head of their lanes. */
  stuck(): Traffic['letters'] {
    return [...this.#lanes.values()].flatMap(({ edge, waiting: [head], trouble }) => {
      const failure = trouble?.context.failure;
      return head && failure ? { from: edge.from.name, to: edge.to.name, envelope: head.envelope, failure } : [];
    });
  }
}
