export const ANSWER_MIB = 32;

const MOST_VALUES = 200_000;
const LONGEST_LINE = 4096;
const DEEPEST = 8;

export class AnswerTooLarge extends Error {
  override readonly message = 'its answer is too large';
}

/** The server said no, and the connection is still good. */
export class Refusal extends Error {}

export type Reply = Buffer | number | null | Reply[];

const garbled = (): Error => new Error('the answer is not that of a Redis server');

/** Reads RESP2 within bounds. ioredis allocates whatever length a server claims, and this server is a tenant's. */
export class Replies {
  readonly #chunks: AsyncIterator<Buffer>;
  #unread: Buffer = Buffer.alloc(0);
  #left = { bytes: 0, values: 0 };

  constructor(chunks: AsyncIterable<Buffer>) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  next(): Promise<Reply> {
    this.#left = { bytes: ANSWER_MIB * 2 ** 20, values: MOST_VALUES };
    return this.#value(0);
  }

  async #value(depth: number): Promise<Reply> {
    const line = await this.#line();
    const [kind, text] = [line[0], line.slice(1)];
    if (kind === '+') return Buffer.from(text);
    if (kind === '-' && depth === 0) throw new Refusal(text);
    if (!/^[:$*](-1|\d+)$/.test(line) || depth > DEEPEST) throw garbled();
    const number = Number(text);
    if (kind === ':') return number;
    if (number === -1) return null;
    if (kind === '$') return (await this.#take(number + 2)).subarray(0, number);
    this.#left.values -= number;
    if (this.#left.values < 0) throw new AnswerTooLarge();
    const items: Reply[] = [];
    while (items.length < number) items.push(await this.#value(depth + 1));
    return items;
  }

  async #line(): Promise<string> {
    for (;;) {
      const end = this.#unread.indexOf('\r\n');
      if (end >= 0) return (await this.#take(end + 2)).toString('utf8', 0, end);
      if (this.#unread.length > LONGEST_LINE) throw garbled();
      await this.#fill(this.#unread.length + 1);
    }
  }

  async #take(bytes: number): Promise<Buffer> {
    this.#left.bytes -= bytes;
    if (this.#left.bytes < 0) throw new AnswerTooLarge();
    if (this.#unread.length < bytes) await this.#fill(bytes);
    const taken = this.#unread.subarray(0, bytes);
    this.#unread = this.#unread.subarray(bytes);
    return taken;
  }

  async #fill(bytes: number): Promise<void> {
    const parts = [this.#unread];
    for (let held = this.#unread.length; held < bytes; ) {
      const { done, value } = await this.#chunks.next();
      if (done) throw new Error('it closed the connection');
      parts.push(value);
      held += value.length;
    }
    this.#unread = Buffer.concat(parts);
  }
}
