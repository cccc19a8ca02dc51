/** The characters that a message names in MSH-1 and MSH-2. An old one may leave out the last two. */
export interface Delimiters {
  readonly field: string;
  readonly component: string;
  readonly repeat: string;
  readonly escape?: string;
  readonly subcomponent?: string;
  /** From version 2.7. */
  readonly truncation?: string;
}

export const USUAL_FIELD = '|';
export const USUAL_ENCODING = '^~\\&';

const PUNCTUATION = /^[!-/:-@[-`{-~]{3,6}$/;

/** Undefined unless MSH-1 and MSH-2 are all punctuation, and all different. */
export function delimitersOf(field: string, encoding: string): Delimiters | undefined {
  const all = field + encoding;
  if (field.length !== 1 || !PUNCTUATION.test(all) || new Set(all).size < all.length) return undefined;
  const [component = '', repeat = '', escapeMark, subcomponent, truncation] = encoding;
  return { field, component, repeat, escape: escapeMark, subcomponent, truncation };
}

/** Those of an MSH segment. */
export function delimitersIn(header: string): Delimiters | undefined {
  const field = header.charAt(3);
  return delimitersOf(field, header.slice(4, 11).split(field, 1)[0] ?? '');
}
