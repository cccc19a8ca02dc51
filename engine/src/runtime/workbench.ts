import { buffer } from 'node:stream/consumers';
import { capped } from '../bulk/text.ts';
import type { Uploads } from '../bulk/uploads.ts';
import { MillraceError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { Body, Message } from '../model/message.ts';
import type { MessageTools } from '../model/node-tools.ts';
import type { Batch } from '../model/node-type.ts';
import type { LogEntry } from '../model/wire.ts';
import type { Scope } from '../scope.ts';
import { TableSession } from './table-session.ts';

const LOG_LINES = 1000;
const LOG_LINE_LENGTH = 2000;

const unreadable = (bytes: number): MillraceError =>
  new MillraceError(
    'BODY_TOO_LARGE',
    `The body has ${bytes} bytes, and only ${LIMITS.readableBytes} can be read at once.`,
    {
      fix: 'Stream it with message.lines().',
    },
  );

/** Hands a node its messages and tools, and keeps what it does with them for the commit. */
export class Workbench implements Batch {
  readonly messages: readonly Message[];
  readonly table: TableSession;
  /** Whether something outside was called, which running again would repeat. */
  hadEffect = false;
  readonly #scope: Scope;
  readonly #uploads: Uploads;
  readonly #log: { index: number; entry: LogEntry }[] = [];

  constructor(scope: Scope, uploads: Uploads, messages: readonly Message[]) {
    this.#scope = scope;
    this.#uploads = uploads;
    this.messages = messages;
    this.table = new TableSession(scope.store);
  }

  toolsFor(index: number): MessageTools {
    const trackingId = this.messages[index]?.trackingId;
    return {
      table: this.table.for(index),
      fetch: (request) => {
        this.hadEffect = true;
        return this.#scope.store.tenant.fetch(request);
      },
      log: (level, text) => {
        const entry = { at: new Date().toISOString(), level, text: text.slice(0, LOG_LINE_LENGTH), trackingId };
        if (this.#log.push({ index, entry }) > LOG_LINES) this.#log.shift();
      },
      read: async (body) => {
        if (typeof body === 'string') return body;
        if (body.bytes > LIMITS.readableBytes) throw unreadable(body.bytes);
        return (await buffer(this.#stream(body))).toString();
      },
      stream: (body) => this.#stream(body),
      write: (chunks) => this.#uploads.write(capped(chunks, LIMITS.messageBytes)),
    };
  }

  /** What the first `count` messages logged. */
  logOf(count: number): LogEntry[] {
    return this.#log.filter(({ index }) => index < count).map(({ entry }) => entry);
  }

  async *#stream(body: Body): AsyncIterable<Uint8Array> {
    if (typeof body === 'string') yield Buffer.from(body);
    else yield* this.#scope.files.read(body.id);
  }
}
