import { LIMITS } from '../../model/limits.ts';
import type { Answer, Fault, Returned, RunOrder, RunReport } from '../protocol.ts';
import { Call } from './call.ts';
import type { Residence, Surroundings } from './residence.ts';

const LOG_LINES = 10_000;

/** One batch on its way through a function. It gives up the thread whenever a message waits. */
export class Run {
  /** The message that is in the function. */
  call: Call | undefined;
  readonly #order: RunOrder;
  readonly #residence: Residence;
  readonly #around: Surroundings;
  readonly #report: (report: RunReport) => void;
  readonly #results: Returned[] = [];
  readonly #logs: RunReport['logs'] = [];
  readonly #stopAt = performance.now() + LIMITS.sliceMs;
  #outputs = 0;
  #outputBytes = 0;
  #busyMark = 0;
  #timer: NodeJS.Timeout | undefined;
  #ended = false;

  constructor(order: RunOrder, residence: Residence, around: Surroundings, report: (report: RunReport) => void) {
    this.#order = order;
    this.#residence = residence;
    this.#around = around;
    this.#report = report;
  }

  /** Goes as far as it can without waiting. */
  advance(answer?: Answer): void {
    if (this.#ended) return;
    const { instance, timeoutMs } = this.#residence;
    const { meter } = this.#around;
    this.#refundOthersTime();
    const heard = answer && this.call?.accept(answer) ? answer : undefined;
    const limitMs = Math.max(this.call?.deadline ?? 0, this.#stopAt + timeoutMs) - performance.now();
    this.#residence.active = this;
    meter.at(this.#results.length);
    try {
      meter.slice(this.#order.run, limitMs, () => {
        instance.deadline = this.call?.deadline ?? 0;
        if (heard && this.call) instance.answer(this.call.id, heard);
        while ((!this.call || this.call.isOver) && this.#keepAndCarryOn()) this.#startNext();
      });
    } catch (error) {
      this.end(this.call && (this.call.fault ?? instance.faultOf(error, timeoutMs)));
      this.#residence.discard();
      return;
    } finally {
      this.#residence.active = undefined;
    }
    this.#busyMark = meter.busyMs;
    if (!this.call || this.call.fault) this.end(this.call?.fault);
    else this.#watchDeadline(this.call);
  }

  end(fault: Fault | undefined): void {
    if (this.#ended) return;
    this.#ended = true;
    clearTimeout(this.#timer);
    const logs = [...this.#logs, ...(this.call?.logs ?? [])];
    const results = this.#results.slice(0, this.call?.index);
    this.#residence.runs.delete(this);
    // A promise that will now never settle may be cached in the module, so later batches get a new instance.
    if (this.call?.isWaiting || fault?.outage) this.#residence.retired = true;
    this.#report({ kind: 'report', run: this.#order.run, results, fault, logs });
  }

  /** Keeps the result of the message that is over, if any, and says whether to start another. */
  #keepAndCarryOn(): boolean {
    const { call } = this;
    if (!call) return this.#order.ids.length > 0;
    this.#residence.instance.finish(call.id);
    if (call.fault) return false;
    this.#results.push(call.returned ?? null);
    this.#logs.push(...call.logs);
    this.#outputs += Array.isArray(call.returned) ? call.returned.length : 1;
    this.#outputBytes += call.outputBytes;
    this.call = undefined;
    const isFull =
      this.#outputBytes > LIMITS.commitBytes || this.#outputs >= LIMITS.outputs || this.#logs.length >= LOG_LINES;
    const isLast = this.#results.length === this.#order.ids.length;
    return !(isLast || isFull || call.fetched || performance.now() >= this.#stopAt);
  }

  #startNext(): void {
    const { instance, timeoutMs } = this.#residence;
    const index = this.#results.length;
    this.call = new Call(this.#around.link, this.#order, index, timeoutMs);
    this.#around.meter.at(index);
    instance.deadline = this.call.deadline;
    instance.start(this.call.id, this.#order, index);
  }

  /** An answer cannot be heard while other functions hold the thread, so that time is not charged. */
  #refundOthersTime(): void {
    const { busyMs } = this.#around.meter;
    if (this.call?.isWaiting) this.call.deadline += busyMs - this.#busyMark;
    this.#busyMark = busyMs;
  }

  #watchDeadline(call: Call): void {
    clearTimeout(this.#timer);
    if (performance.now() >= call.deadline) {
      call.expire();
      this.end(call.fault);
      return;
    }
    this.#timer = setTimeout(
      () => {
        this.#refundOthersTime();
        this.#watchDeadline(call);
      },
      Math.min(call.deadline - performance.now(), 60_000),
    );
  }
}
