import { isUtf8 } from 'node:buffer';
import { type Connect, LIMITS, type MessageTools, messageOf, type Output } from '@millrace/engine/model';
import type { StreamConfig } from './fields.ts';
import { ANSWER_MIB, AnswerTooLarge, Session, streamFailure } from './session.ts';

const PAGE_ENTRIES = 500;
/** The same on every server and after every deploy, so that whoever comes next finds what was read and not stored. */
const CONSUMER = 'millrace';

/** No fields: it was trimmed from the stream after it was handed out. */
type Entry = [id: Buffer, fields: Buffer[] | null];

/** The entries of the last commit, which the group has yet to be told of. */
type Stored = { source: string; ids: string[] };

function bodyOf(fields: readonly Buffer[], { field }: StreamConfig): string | undefined {
  const pairs = fields.flatMap((name, index) => (index % 2 ? [] : [[name, fields[index + 1] as Buffer] as const]));
  const chosen = pairs.find(([name]) => name.toString() === field)?.[1];
  if (!(chosen ? [chosen] : fields).every((bytes) => isUtf8(bytes))) return undefined;
  return chosen?.toString() ?? JSON.stringify(Object.fromEntries(pairs.map((pair) => pair.map(String))));
}

/**
 * Reads through a consumer group. An entry stays pending there until the commit that stores it has also noted its id,
 * and the next run acks those ids before it reads. So a crash at any point neither loses an entry nor repeats one.
 */
export class StreamReader {
  readonly #settings: StreamConfig;
  readonly #connect: Connect;
  #session: Session | undefined;
  #pageEntries = PAGE_ENTRIES;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(settings: StreamConfig, connect: Connect) {
    this.#settings = settings;
    this.#connect = connect;
  }

  /** Ticks from several edges take turns at the one connection. */
  poll(tools: MessageTools): Promise<Output[]> {
    const polled = this.#turn.then(() => this.#poll(tools));
    this.#turn = polled.catch(() => {});
    return polled.catch((error: unknown) => Promise.reject(streamFailure(error, this.#settings)));
  }

  close(): void {
    void this.#turn.then(() => this.#session?.close());
  }

  async #poll({ memory, effect, again, log }: MessageTools): Promise<Output[]> {
    effect();
    const { host, port, database, stream, group } = this.#settings;
    const source = JSON.stringify([host, port, database, stream, group]);
    const stored = (await memory.get('stored')) as Stored | undefined;
    if (stored?.source === source) await (await this.#open()).call('XACK', stream, group, ...stored.ids);
    const ids: string[] = [];
    const outputs: Output[] = [];
    let bytes = 0;
    for (const [id, fields] of await this.#pending(log)) {
      const streamId = String(id);
      const body = fields && bodyOf(fields, this.#settings);
      ids.push(streamId);
      if (body === undefined) log('error', `Entry ${streamId} is not UTF-8 text, and was passed over.`);
      if (body === null) log('error', `Entry ${streamId} could not be read, and was passed over.`);
      if (typeof body === 'string') outputs.push({ body, attributes: { streamId }, part: true });
      bytes += body?.length ?? 0;
      if (bytes > LIMITS.commitBytes) break;
    }
    if (ids.length > 0) {
      memory.set('stored', { source, ids });
      again(null);
    } else if (stored) memory.delete('stored');
    return outputs;
  }

  /** New entries are only claimed, then read as pending ones, so those claimed by a stalled server keep their place. */
  async #pending(log: MessageTools['log']): Promise<Entry[]> {
    const { stream, group } = this.#settings;
    const count = this.#pageEntries;
    const session = await this.#open();
    const read = async (from: string): Promise<Entry[]> => {
      const command = ['GROUP', group, CONSUMER, 'COUNT', count, 'STREAMS', stream, from];
      return (await session.call<[Buffer, Entry[]][] | null>('XREADGROUP', ...command))?.[0]?.[1] ?? [];
    };
    try {
      const left = await read('0');
      const entries = left.length === 0 && (await read('>')).length > 0 ? await read('0') : left;
      if (entries.length < count) this.#pageEntries = PAGE_ENTRIES;
      return entries;
    } catch (error) {
      if (!(error instanceof AnswerTooLarge)) throw error;
      this.#pageEntries = Math.ceil(count / 8);
      if (count > 1) return this.#pending(log);
      this.#pageEntries = PAGE_ENTRIES;
      const first = await (await this.#open()).call<[Buffer][]>('XPENDING', stream, group, '-', '+', 1, CONSUMER);
      for (const [id] of first) log('error', `Entry ${id} is larger than ${ANSWER_MIB} MiB.`);
      return first.map(([id]) => [id, null]);
    }
  }

  async #open(): Promise<Session> {
    if (this.#session?.open) return this.#session;
    const { stream, group, startAt } = this.#settings;
    const session = await Session.open(this.#settings, this.#connect);
    await session
      .call('XGROUP', 'CREATE', stream, group, startAt === 'first' ? '0' : '$', 'MKSTREAM')
      .catch((error) => {
        if (!messageOf(error).startsWith('BUSYGROUP')) throw error;
      });
    this.#session = session;
    return session;
  }
}
