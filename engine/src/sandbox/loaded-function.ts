import type { Message, Output } from '../model/message.ts';
import type { Batch, BatchResult, SandboxedFunction } from '../model/node-type.ts';
import { crashed, errorOf } from './faults.ts';
import { Job, type Tenancy } from './job.ts';
import type { Pool } from './pool.ts';
import type { Mode, Returned } from './protocol.ts';

const SMALLEST_WINDOW = 64;

type Reader<Result> = (returned: Returned, index: number, job: Job) => Result;

/** Only a function that has tampered with the guest's built-ins can cause this. */
const garbled = (): Error => errorOf(crashed('what the function returned could not be read.'));

function outputOf(tagged: string, message: Message, index: number, job: Job): Output {
  if (tagged === 'm') return message;
  if (tagged[0] === 'j') return { body: tagged.slice(1), type: 'json' };
  const body = tagged[0] === 't' ? tagged.slice(1) : job.written(index, Number(tagged.slice(1)));
  if (body === undefined) throw garbled();
  return { body, type: 'text' };
}

export class LoadedFunction implements SandboxedFunction {
  readonly #pool: Pool;
  readonly #tenancy: Tenancy;
  /** How many messages to send. A function that stops after each would otherwise copy its whole backlog each time. */
  #window = Number.POSITIVE_INFINITY;
  /** The ids of messages that killed their thread. Each runs first in a batch, where it takes no results with it. */
  readonly #suspects = new Set<string>();
  #closed = false;

  constructor(pool: Pool, tenancy: Tenancy) {
    this.#pool = pool;
    this.#tenancy = tenancy;
  }

  outputs(batch: Batch): Promise<BatchResult<Output[]>> {
    return this.#run('outputs', batch, (returned, index, job) => {
      const message = batch.messages[index] as Message;
      if (returned === null) return [];
      if (typeof returned === 'string') return [outputOf(returned, message, index, job)];
      return returned.map((tagged) => ({ ...outputOf(tagged, message, index, job), part: true }));
    });
  }

  bitmaps(batch: Batch): Promise<BatchResult<bigint>> {
    return this.#run('bitmaps', batch, (returned) => {
      if (typeof returned !== 'string' || !/^b[\da-f]+$/.test(returned)) throw garbled();
      return BigInt(`0x${returned.slice(1)}`);
    });
  }

  close(): void {
    this.#closed = true;
    this.#pool.evict(this.#tenancy);
  }

  async #run<Result>(mode: Mode, batch: Batch, read: Reader<Result>): Promise<BatchResult<Result>> {
    const suspectAt =
      this.#suspects.size === 0 ? -1 : batch.messages.findIndex(({ id }, at) => at > 0 && this.#suspects.has(id));
    const messages = batch.messages.slice(0, suspectAt > 0 ? Math.min(suspectAt, this.#window) : this.#window);
    const job = new Job(this.#tenancy, mode, { messages, toolsFor: (index) => batch.toolsFor(index) });
    this.#pool.submit(job);
    const { results: returned, error, diedAt } = await job.outcome;
    if (this.#closed) this.#pool.evict(this.#tenancy);
    this.#suspects.delete(messages[0]?.id ?? '');
    if (diedAt) this.#suspects.add(messages[diedAt]?.id ?? '');
    const stoppedEarly = returned.length < messages.length;
    this.#window = stoppedEarly ? Math.max(SMALLEST_WINDOW, returned.length * 2) : this.#window * 4;

    const results: Result[] = [];
    try {
      for (const value of returned) results.push(read(value, results.length, job));
    } catch (unreadable) {
      return { results, error: unreadable as Error };
    }
    return error ? { results, error } : { results };
  }
}
