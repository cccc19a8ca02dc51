import { LIMITS } from '../../model/limits.ts';
import type { LogLevel } from '../../model/wire.ts';
import { loneSurrogate, outputsTooLarge, timedOut, tooManyOutputs, tooManyRequests, unanswered } from '../faults.ts';
import type { Answer, Fault, Returned, RunOrder, RunReport, ToolRequest } from '../protocol.ts';
import type { Link } from './link.ts';
import { clip, faultOfThrown } from './thrown.ts';

const WAITING_REQUESTS = 10_000;
const WAITING_BYTES = 64 * 2 ** 20;
const LOG_LINES = 100;
const LEVELS: readonly LogLevel[] = ['debug', 'info', 'warn', 'error'];

/** One message's turn in a function: its requests, its limits and what it gave. */
export class Call {
  readonly id: number;
  readonly index: number;
  readonly logs: RunReport['logs'] = [];
  deadline: number;
  returned: Returned | undefined;
  fault: Fault | undefined;
  outputBytes = 0;
  fetched = false;
  readonly #link: Link;
  readonly #order: RunOrder;
  readonly #timeoutMs: number;
  readonly #parts: string[] = [];
  readonly #waiting = new Map<number, { operation: string; since: number; bytes: number }>();
  #waitingBytes = 0;
  #writtenBytes: Map<string, number> | undefined;

  constructor(link: Link, order: RunOrder, index: number, timeoutMs: number) {
    this.id = link.serial();
    this.index = index;
    this.deadline = performance.now() + timeoutMs;
    this.#link = link;
    this.#order = order;
    this.#timeoutMs = timeoutMs;
  }

  get isWaiting(): boolean {
    return this.#waiting.size > 0;
  }

  /** Requests that the function did not await still belong to its message. */
  get isOver(): boolean {
    return this.fault !== undefined || (this.returned !== undefined && !this.isWaiting);
  }

  request(operation: string, input: string, bytes?: Uint8Array): number {
    const size = input.length + (bytes?.length ?? 0);
    if (this.#waiting.size >= WAITING_REQUESTS || this.#waitingBytes + size > WAITING_BYTES) {
      this.fault ??= tooManyRequests(WAITING_REQUESTS, WAITING_BYTES);
    }
    if (this.fault || operation === 'read') return 0;
    const request = this.#toolRequest(operation, JSON.parse(input), bytes);
    this.#link.send(request);
    this.#waiting.set(request.request, { operation, since: performance.now(), bytes: size });
    this.#waitingBytes += size;
    this.fetched ||= operation === 'fetch';
    return request.request;
  }

  /** Says whether the function should hear of this answer. */
  accept({ request, fault, value }: Answer): boolean {
    const asked = this.#waiting.get(request);
    if (!asked) return false;
    this.#waiting.delete(request);
    this.#waitingBytes -= asked.bytes;
    // A function may cope with a failed fetch. It may not carry on without its store, or lose a write unawares.
    if (fault && asked.operation !== 'fetch' && (fault.outage || this.returned !== undefined)) this.fault ??= fault;
    if (asked.operation === 'lines.next' && value === true) this.deadline = performance.now() + this.#timeoutMs;
    if (asked.operation === 'write.end' && !fault) {
      const { stream, inlineBytes } = value as { stream: number; inlineBytes: number };
      this.#writtenBytes ??= new Map();
      this.#writtenBytes.set(`w${stream}`, inlineBytes);
    }
    return !this.fault;
  }

  read(): string {
    const answer = this.#link.askAndWait(this.#toolRequest('read', null), this.deadline);
    const fault = answer ? answer.fault : unanswered('the reading of its body', this.#timeoutMs);
    if (fault?.outage) this.fault ??= fault;
    return fault ? `e${JSON.stringify(fault)}` : `t${answer?.payload}`;
  }

  emit(tagged: string): boolean {
    this.#count(tagged);
    if (this.#parts.push(tagged) > LIMITS.outputs) this.fault ??= tooManyOutputs();
    return !this.fault;
  }

  settle(tagged: string): void {
    if (tagged[0] === 'e') this.fault ??= faultOfThrown(JSON.parse(tagged.slice(1)));
    else if (tagged === 'a') this.returned = this.#parts;
    else if (tagged === 'n') this.returned = null;
    else {
      this.#count(tagged);
      this.returned = tagged;
    }
  }

  log(level: string, text: string): void {
    const { logs, index } = this;
    if (logs.length < LOG_LINES) logs.push([index, LEVELS.find((known) => known === level) ?? 'info', clip(text)]);
    else if (logs.length === LOG_LINES) logs.push([index, 'warn', `Lines past the first ${LOG_LINES} are left out.`]);
  }

  /** Time that went mostly on one unanswered request is not the message's fault. */
  expire(): void {
    const [oldest] = this.#waiting.values();
    const keptWaiting = oldest && performance.now() - oldest.since >= this.#timeoutMs / 2;
    this.fault ??= keptWaiting ? unanswered(oldest.operation, this.#timeoutMs) : timedOut(this.#timeoutMs);
  }

  #count(tagged: string): void {
    if (tagged === 'm') this.outputBytes += Buffer.byteLength(this.#order.bodies[this.index] ?? '');
    else this.outputBytes += this.#writtenBytes?.get(tagged) ?? Buffer.byteLength(tagged) - 1;
    if (this.outputBytes > LIMITS.outputBytes) this.fault ??= outputsTooLarge();
    else if (!tagged.isWellFormed()) this.fault ??= loneSurrogate();
  }

  #toolRequest(operation: string, input: unknown, bytes?: Uint8Array): ToolRequest {
    const { run } = this.#order;
    return { kind: 'request', run, request: this.#link.serial(), index: this.index, operation, input, bytes };
  }
}
