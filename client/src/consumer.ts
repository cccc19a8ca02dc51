import type { Delivery, ReceivedMessage, ReplyMessage } from '@millrace/engine/wire';
import { type BodyReader, bodyOf } from './bodies.ts';
import { hasStatus, isBadContent, isTransient, messageOf, Outage } from './errors.ts';
import type { Receiver } from './receiver.ts';
import { retry } from './retry.ts';
import { BATCH_MESSAGES, BATCH_SIZE } from './sender.ts';

const POLL_MS = 20_000;
const ERROR_LENGTH = 1000;
const REMEMBERED_FAILURES = 256;

export type Message = ReceivedMessage & BodyReader;

/** What it returns is sent on, as from a Processor: a string, a JSON value, an array of those, or nothing. */
export type Handler = (message: Message) => unknown;

export interface ConsumeOptions {
  /** Stops after the message in hand: what was handled is settled, and the rest released. */
  signal?: AbortSignal;
  /** Stop when no message has come for this long. Default: never. */
  idleMs?: number;
  /** Messages to take at a time. Default: 100. */
  max?: number;
  /** How long the messages stay taken if this program dies. It is renewed while they are handled. Default: 30,000. */
  leaseMs?: number;
  /** Told of each failure that consuming survives. Default: a line on the console. */
  onError?(error: unknown): void;
}

/** The replies of each message that was handled, and why the next one was not. */
interface Outcome {
  replies: ReplyMessage[][];
  failure?: { message: ReceivedMessage; error: unknown };
}

const isLeaseLost = (error: unknown): boolean => hasStatus(error, 409);
const attemptOf = ({ id, attempt }: ReceivedMessage): string => `${id} ${attempt}`;

async function repliesOf(returned: unknown, message: Message): Promise<ReplyMessage[]> {
  const replies: ReplyMessage[] = [];
  for (const value of Array.isArray(returned) ? returned : [returned]) {
    if (value === undefined || value === null) continue;
    replies.push({ body: value === message ? await message.text() : bodyOf(value), parent: message.id });
  }
  return replies;
}

export class Consumer {
  readonly #node: Receiver;
  readonly #read: (message: ReceivedMessage) => BodyReader;
  readonly #handler: Handler;
  readonly #options: ConsumeOptions & Required<Omit<ConsumeOptions, 'signal'>>;
  /** Only an ack carries replies, and it releases the message that failed. That one is nacked when it comes back. */
  readonly #owedNacks = new Map<string, unknown>();

  constructor(
    node: Receiver,
    read: (message: ReceivedMessage) => BodyReader,
    handler: Handler,
    options: ConsumeOptions,
  ) {
    const { signal, idleMs = Number.POSITIVE_INFINITY, max = 100, leaseMs = 30_000 } = options;
    const onError = options.onError ?? ((error: unknown): void => console.error(`millrace: ${messageOf(error)}`));
    this.#node = node;
    this.#read = read;
    this.#handler = handler;
    this.#options = { signal, idleMs, max, leaseMs, onError };
  }

  async run(): Promise<void> {
    const { signal, idleMs, max, leaseMs, onError } = this.#options;
    let idleSince = Date.now();
    /** A receipt that is wholly handled, to be settled by the next poll. */
    let ack: string | undefined;
    while (!signal?.aborted) {
      const waitMs = Math.ceil(Math.max(0, Math.min(POLL_MS, idleSince + idleMs - Date.now())));
      let delivery: Delivery;
      try {
        delivery = await this.#persist(() => this.#node.receive({ max, waitMs, leaseMs, ack }, signal));
      } catch (error) {
        if (signal?.aborted) break;
        if (ack === undefined || !isLeaseLost(error)) throw error;
        onError(error);
        ack = undefined;
        continue;
      }
      ack = undefined;
      if (delivery.receipt !== null) {
        ack = await this.#work(delivery.receipt, delivery.messages);
        idleSince = Date.now();
      } else if (Date.now() - idleSince >= idleMs) break;
    }
    if (ack !== undefined) await this.#node.ack({ receipt: ack }).catch(onError);
  }

  /** Gives the receipt back if all that it needs is a plain ack. */
  async #work(receipt: string, messages: ReceivedMessage[]): Promise<string | undefined> {
    const { signal, leaseMs, onError } = this.#options;
    let leaseLost = false;
    const renewal = setInterval(() => {
      this.#node.extend({ receipt, leaseMs }).catch((error) => {
        leaseLost ||= isLeaseLost(error);
      });
    }, leaseMs / 3);
    try {
      const outcome = await this.#handle(messages, () => leaseLost || signal?.aborted === true);
      if (outcome.replies.length === messages.length && outcome.replies.flat().length === 0) return receipt;
      await this.#settle(receipt, outcome);
    } catch (error) {
      if (!isLeaseLost(error) && !signal?.aborted) throw error;
      onError(error);
    } finally {
      clearInterval(renewal);
    }
    return undefined;
  }

  async #handle(messages: ReceivedMessage[], mustStop: () => boolean): Promise<Outcome> {
    const replies: ReplyMessage[][] = [];
    let count = 0;
    let size = 0;
    for (const received of messages) {
      const owed = this.#owedNacks.size > 0 && this.#owedNacks.has(attemptOf(received));
      if (owed) return { replies, failure: { message: received, error: this.#owedNacks.get(attemptOf(received)) } };
      if (mustStop() || count >= BATCH_MESSAGES || size >= BATCH_SIZE) break;
      const message = { ...received, ...this.#read(received) };
      try {
        const own = await repliesOf(await this.#handler(message), message);
        replies.push(own);
        count += own.length;
        for (const { body } of own) size += body.length;
      } catch (error) {
        // A handler that is cut short by the stop has not shown the message to be at fault.
        if (this.#options.signal?.aborted) break;
        this.#options.onError(error);
        return { replies, failure: { message: received, error } };
      }
    }
    return { replies };
  }

  async #settle(receipt: string, { replies, failure }: Outcome): Promise<void> {
    const count = replies.length;
    const send = replies.flat();
    if (failure && send.length === 0) {
      this.#owedNacks.delete(attemptOf(failure.message));
      return this.#nack(receipt, count, failure.error);
    }
    try {
      await this.#persist(() => this.#node.ack({ receipt, count, send: send.length > 0 ? send : undefined }));
    } catch (error) {
      if (!isBadContent(error) || send.length === 0) throw error;
      // Some reply is unacceptable. Settling fewer at a time finds the message that made it.
      if (count > 1) return this.#settle(receipt, { replies: replies.slice(0, count >> 1) });
      this.#options.onError(error);
      return this.#nack(receipt, 0, error);
    }
    if (!failure) return;
    // Where another consumer takes the message instead, its entry is never claimed.
    if (this.#owedNacks.size >= REMEMBERED_FAILURES) this.#owedNacks.clear();
    this.#owedNacks.set(attemptOf(failure.message), failure.error);
  }

  #nack(receipt: string, count: number, cause: unknown): Promise<void> {
    const error = messageOf(cause).slice(0, ERROR_LENGTH) || 'The handler failed.';
    const outage = (cause instanceof Outage || isTransient(cause)) && {
      outage: true,
      retryAfterMs: cause.retryAfterMs,
    };
    return this.#persist(() => this.#node.nack({ receipt, count, error, ...outage }));
  }

  #persist<Answer>(request: () => Promise<Answer>): Promise<Answer> {
    const { signal, onError } = this.#options;
    return retry(request, { retryForMs: Number.POSITIVE_INFINITY, signal, onRetry: onError });
  }
}
