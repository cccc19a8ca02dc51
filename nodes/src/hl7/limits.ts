import { MillraceError } from '@millrace/engine/model';
import type { Delimiters } from './delimiters.ts';

/** Line ends, separators and escape characters, in one message. It bounds the work that one can cause. */
export const MOST_MARKS = 100_000;

export const tooManyMarks = (): MillraceError =>
  new MillraceError(
    'HL7_TOO_LARGE',
    `An HL7 message has more than ${MOST_MARKS.toLocaleString('en')} line ends, separators and escape characters.`,
    { kind: 'too-large', fix: 'Divide it into several messages.' },
  );

/** Gives a function that counts the marks of one message's text, piece by piece, and throws past the limit. */
export function markCounter(delimiters: Delimiters): (text: string) => void {
  const marks = [...Object.values(delimiters).filter(Boolean), '\r', '\n', '\x0b', '\x1c'];
  let count = 0;
  return (text) => {
    for (const mark of marks) {
      for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) {
        if (++count > MOST_MARKS) throw tooManyMarks();
      }
    }
  };
}
