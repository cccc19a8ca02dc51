import { type ChildProcess, fork } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import type { Target } from './caller.ts';
import type { Handover } from './checker.ts';
import type { Report } from './consumer.ts';

const CONSUMERS = 2;

export interface Consumer {
  process: ChildProcess;
  /** The delivery whose ack has no known outcome yet. */
  holding?: { receipt: string; handover: Handover };
}

/** The consumer processes, and the record of what they took. None may ack a delivery until it is on record. */
export class Consumers {
  readonly handovers: Handover[] = [];
  settled = 0;
  readonly #all = new Set<Consumer>();
  readonly #events = new EventEmitter();
  readonly #target: Target;
  readonly #onSurprise: (text: string) => void;

  constructor(target: Target, onSurprise: (text: string) => void) {
    this.#target = target;
    this.#onSurprise = onSurprise;
    for (let index = 0; index < CONSUMERS; index++) this.start();
    process.once('exit', () => {
      for (const consumer of this.#all) consumer.process.kill('SIGKILL');
    });
  }

  get idle() {
    return [...this.#all].every(({ holding }) => !holding);
  }

  /** The next consumer to take a delivery, just before it is told that it may ack. */
  async nextBusy(): Promise<Consumer> {
    return (await once(this.#events, 'took'))[0];
  }

  /** Gives what it was holding, for `start`. */
  async kill(consumer: Consumer) {
    this.#all.delete(consumer);
    consumer.process.kill('SIGKILL');
    await once(consumer.process, 'close');
    return consumer.holding;
  }

  start(holding?: Consumer['holding']) {
    const args = [JSON.stringify(this.#target), ...(holding ? [holding.receipt] : [])];
    const consumer = { process: fork(new URL('consumer.js', import.meta.url), args), holding };
    this.#all.add(consumer);
    consumer.process.on('message', (report: Report) => this.#hear(consumer, report));
    consumer.process.once('exit', () => this.#all.has(consumer) && this.#onSurprise('A consumer ended by itself.'));
  }

  #hear(consumer: Consumer, report: Report) {
    if ('surprise' in report) {
      this.#onSurprise(report.surprise);
    } else if ('took' in report) {
      const handover = { arrivals: report.arrivals, acked: false };
      this.handovers.push(handover);
      consumer.holding = { receipt: report.took, handover };
      this.#events.emit('took', consumer);
      // The send fails if a fault has killed it meanwhile.
      setImmediate(() => consumer.process.send('noted', () => {}));
    } else if (consumer.holding) {
      const { handover } = consumer.holding;
      handover.acked = report.acked;
      if (report.acked) this.settled += handover.arrivals.length;
      consumer.holding = undefined;
    }
  }
}
