import { type Delimiters, delimitersIn } from './delimiters.ts';
import { rawFields } from './segments.ts';

const LONGEST = 8192;
const FIELDS = 30;

/** An MSH segment, with one character for each byte, so that it can be read before its charset is known. */
export interface Header {
  readonly delimiters: Delimiters;
  /** As written, by their numbers. */
  readonly fields: readonly string[];
}

export const CONTROL_ID = 10;

export function headerOf(bytes: Buffer): Header | undefined {
  const [, segment = ''] = /^(?:\xef\xbb\xbf)?\s*(MSH[^\r\n]*)/.exec(bytes.toString('latin1', 0, LONGEST)) ?? [];
  const delimiters = delimitersIn(segment);
  return delimiters && { delimiters, fields: rawFields(segment, delimiters, FIELDS) };
}
