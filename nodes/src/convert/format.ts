import type { Body, MillraceError } from '@millrace/engine/model';
import type { Input } from './input.ts';
import type { Settings } from './settings.ts';

/** Where reading goes on. `offset` counts bytes in a format that streams, and rows in one that is read whole. */
export interface Place {
  readonly offset: number;
  readonly line: number;
}

interface Located {
  /** For errors: `Line 3`, `Item 2`. */
  readonly where: string;
  readonly after: Place;
}

/** Formats meet in JSON text, so no number is ever rounded on the way. */
export interface Row extends Located {
  readonly json: string;
  /** A body that holds only this row, for its dead letter. Without one, a row that cannot be written fails the message. */
  readonly alone?: () => string;
}

export interface BadRow extends Located {
  readonly error: MillraceError;
  /** Mended and replayed, it converts as the row would have. */
  readonly body: Body;
}

export interface Reader {
  /** The body is one value, and not a list that happens to have one row. */
  readonly single?: boolean;
  /** It was read whole, so opening it again is costly. */
  readonly whole?: boolean;
  /** The rows from a place on. Each page is a short piece of work. */
  pages(input: Input, from?: Place): AsyncIterable<readonly (Row | BadRow)[]>;
}

export interface Writer {
  /** The text of a row, which is the `index`th of its message. Throws a `MillraceError` if the format cannot hold it. */
  row(json: string, index: number): string | Promise<string>;
  /** Makes one body of many rows. Without it, each row is a message. */
  file?(rows: AsyncIterable<readonly string[]>): AsyncIterable<string>;
}

/** What a writer may know before its first row. */
export interface Outline {
  readonly single: boolean;
  columns(): Promise<readonly string[]>;
}

export interface Format {
  /** The message type of what it writes. */
  readonly type: string;
  /** Throws a `MillraceError` if the body as a whole cannot be read. */
  reader(input: Input, settings: Settings): Promise<Reader>;
  writer(settings: Settings, outline: Outline): Writer | Promise<Writer>;
}
