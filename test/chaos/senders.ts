import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from './caller.ts';
import type { Branch, Sent } from './checker.ts';
import { INTAKES, NETWORK } from './network.ts';
import { type Random, seeded } from './random.ts';

const SENDERS = 4;
const GROUPS_EACH = 8;
const SPILL_ONE_IN = 1000;
/** A table call costs far more than the rest of a hop, and would otherwise be all that a run does. */
const COUNT_ONE_IN = 25;
const SPILLED_BYTES = 300_000;
const BRANCHES: Branch[][] = [['left'], ['left'], ['right'], ['left', 'right']];
const PARTS = [1, 1, 1, 1, 1, 1, 1, 0, 2, 3];

/** Senders with groups of their own. Each waits for one batch to be accepted before it sends the next. */
export class Senders {
  readonly sent: Sent[] = [];
  spilled = 0;
  /** Batches that were stored by a try whose answer never came. */
  duplicates = 0;
  /** How many arrivals the accepted messages must give. */
  owed = 0;
  readonly #call: Call;
  readonly #total: number;
  #allowed = 0;

  constructor(call: Call, seed: number, total: number) {
    this.#call = call;
    this.#total = total;
    for (let index = 0; index < SENDERS; index++) void this.#run(index, seeded(seed, `sender ${index}`));
  }

  /** Lets them go on until `count` messages have been sent in all. */
  allow(count: number) {
    this.#allowed = count;
  }

  async #run(index: number, random: Random) {
    const shareOf = (count: number) => Math.floor((count + index) / SENDERS);
    const intake = INTAKES[index % INTAKES.length];
    for (let serial = 0; serial < shareOf(this.#total); ) {
      while (serial >= shareOf(this.#allowed)) await sleep(10);
      const key = `${index}-${serial}`;
      const length = Math.min(random.between(1, 100), shareOf(this.#allowed) - serial);
      const drafts = Array.from({ length }, () => this.#draft(index, serial++, random));
      const body = { messages: drafts.map(({ message }) => message) };
      const { text } = await this.#call('POST', `${NETWORK}/nodes/${intake}/batches`, { body, key, expected: [202] });
      if (JSON.parse(text).duplicates > 0) this.duplicates++;
      for (const { sent } of drafts) {
        this.sent.push(sent);
        this.owed += sent.parts * sent.branches.length;
      }
    }
  }

  #draft(index: number, serial: number, random: Random) {
    const group = `s${index}g${random.below(GROUPS_EACH)}`;
    const fields = { group, serial, parts: random.pick(PARTS), branches: random.pick(BRANCHES) };
    const counted = random.below(COUNT_ONE_IN) === 0;
    const spills = random.below(SPILL_ONE_IN) === 0;
    if (spills) this.spilled++;
    const filling = ''.padEnd(spills ? SPILLED_BYTES : random.below(200), `${group} ${serial} é `);
    return {
      sent: { ...fields, counted, digest: hash('md5', filling, 'base64') },
      message: { group, attributes: { counted }, body: JSON.stringify({ ...fields, filling }) },
    };
  }
}
