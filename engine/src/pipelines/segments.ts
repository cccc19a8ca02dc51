import { buffer } from 'node:stream/consumers';
import type { Uploads } from '../bulk/uploads.ts';
import { MillraceError } from '../model/errors.ts';
import type { Body, Message } from '../model/message.ts';
import { isSpilled } from '../model/node-type.ts';
import { messageId } from '../runtime/ids.ts';
import { readingOf } from '../runtime/reading.ts';
import type { Scope } from '../scope.ts';
import { checkFormat, FORMAT } from '../store/format.ts';
import { bulkIdsOf, type Envelope } from '../store/frame.ts';
import type { MemoryWrite } from '../store/memory.ts';
import { readSegment, type SegmentWrite } from '../store/runs.ts';
import type { Feed } from './pipeline.ts';
import { type Cursor, type RunRecord, START, stepIn } from './record.ts';

/** A larger segment goes to bulk storage. */
const INLINE_LENGTH = 4096;

/** An output of a step, and the steps that it is for if not all. */
export type Item = Envelope & { readonly to?: readonly string[] };

/** What a step made between two points. `undo` puts its memory back as it was. */
export interface Segment {
  readonly items: readonly Item[];
  readonly undo?: readonly MemoryWrite[];
}

/** The message that started the run is the one segment of a step with no uid. */
export const fieldOf = (stepUid: string, nth: number): string => `${stepUid}:${nth}`;

export async function packSegment(field: string, segment: Segment, uploads?: Uploads): Promise<SegmentWrite> {
  const text = JSON.stringify({ format: FORMAT, ...segment });
  const body = uploads && text.length > INLINE_LENGTH ? await uploads.spill(text) : text;
  return { field, body, bulk: `${isSpilled(body) ? body.id : ''} ${bulkIdsOf(segment.items)}`.trim() };
}

export async function unpackSegment(scope: Scope, body: Body): Promise<Segment> {
  const text = isSpilled(body) ? (await buffer(readingOf(scope).stream(body))).toString() : body;
  await scope.turn();
  const { format, ...segment } = JSON.parse(text);
  checkFormat(format, 'A checkpoint');
  return segment;
}

export async function loadSegment(scope: Scope, id: string, field: string): Promise<Segment> {
  const body = await readSegment(scope.store, id, field);
  if (body !== undefined) return unpackSegment(scope, body);
  throw new MillraceError('CHECKPOINT_MISSING', 'Part of a checkpoint of this run is gone.', {
    fix: 'Restart the run.',
  });
}

export const isFor = ({ to }: Item, { addressee }: Feed): boolean =>
  to === undefined || (addressee === undefined ? to.length > 0 : to.includes(addressee));

/** `salt` tells one reader from another, so that a message has one id for each, the same in every attempt. */
export const messageFor = ({ to, ...item }: Item, salt: string, source: string, attempt = 1): Message => ({
  ...item,
  id: messageId(item.id, `${salt} ${source}`, 0),
  source,
  attempt,
});

export interface Page {
  readonly messages: readonly Message[];
  /** The place after each message. */
  readonly cursors: readonly Cursor[];
}

/** Reads what completed steps have written, feed after feed, with one segment in memory. */
export class FeedReader {
  readonly #scope: Scope;
  readonly #run: RunRecord;
  readonly #feeds: readonly Feed[];
  readonly #salt: string;
  readonly #attempt: number;
  #open: { field: string; items: readonly Item[] } | undefined;

  constructor(scope: Scope, run: RunRecord, feeds: readonly Feed[], salt: string, attempt = 1) {
    this.#scope = scope;
    this.#run = run;
    this.#feeds = feeds;
    this.#salt = `${run.id} ${salt}`;
    this.#attempt = attempt;
  }

  /** Up to `max` messages. There are none only at the end. */
  async read([nth, segment, offset]: Cursor, max: number): Promise<Page> {
    const page = { messages: [] as Message[], cursors: [] as Cursor[] };
    for (let feed = this.#feeds[nth]; feed; feed = this.#feeds[++nth]) {
      const { maker, source = this.#run.source } = feed;
      const { uid, segments } = maker === undefined ? { uid: '', segments: 1 } : stepIn(this.#run, maker);
      for (; segment < segments; segment++, offset = 0) {
        const items = await this.#items(fieldOf(uid, segment));
        for (; offset < items.length && page.messages.length < max; offset++) {
          const item = items[offset] as Item;
          if (!isFor(item, feed)) continue;
          page.messages.push(messageFor(item, `${this.#salt} ${nth}`, source, this.#attempt));
          page.cursors.push([nth, segment, offset + 1]);
        }
        if (page.messages.length > 0) return page;
      }
      segment = 0;
    }
    return page;
  }

  async *all(): AsyncGenerator<readonly Message[]> {
    for (let cursor: Cursor | undefined = START; cursor; ) {
      const { messages, cursors }: Page = await this.read(cursor, 1000);
      if (messages.length > 0) yield messages;
      cursor = cursors.at(-1);
    }
  }

  async #items(field: string): Promise<readonly Item[]> {
    if (this.#open?.field !== field)
      this.#open = { field, items: (await loadSegment(this.#scope, this.#run.id, field)).items };
    return this.#open.items;
  }
}
