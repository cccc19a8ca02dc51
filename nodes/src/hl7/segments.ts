import { MillraceError, quoted } from '@millrace/engine/model';
import { type Delimiters, delimitersIn } from './delimiters.ts';
import { MOST_MARKS, tooManyMarks } from './limits.ts';

/** One message, cut into segments and no further. */
export interface RawMessage {
  readonly delimiters: Delimiters;
  /** The first is MSH. */
  readonly segments: string[];
  /** Whether a line end follows the last segment. */
  terminated: boolean;
}

interface Line {
  /** Without what may lead it: spaces, a BOM, or the bytes of an MLLP frame. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const SEGMENT_NAME = /^[A-Z][A-Z\d]{2}$/;
const ENVELOPE = /^(?:FHS|BHS|BTS|FTS)(?![A-Za-z\d])/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Files that were saved from a connection hold its framing.
const LINE = /[^\s\x1a\x1c][^\r\n]*/g;
const SHOWN = 20;

function* linesOf(text: string): Generator<Line> {
  for (const { 0: line, index: start } of text.matchAll(LINE)) {
    const bare = line.endsWith('\x1c') ? line.slice(0, -1) : line;
    yield { text: bare, start, end: start + bare.length };
  }
}

function lineNumber(text: string, position: number): number {
  let number = 1;
  for (let at = 0; at < position; at++) if (text[at] === '\n' || (text[at] === '\r' && text[at + 1] !== '\n')) number++;
  return number;
}

const isSegment = (line: string, { field }: Delimiters): boolean =>
  SEGMENT_NAME.test(line.slice(0, 3)) && (line.length === 3 || line[3] === field);

/** The messages of a text, which may be a batch file. Its envelope is checked, and dropped. */
export function* messagesIn(text: string): Generator<RawMessage> {
  const fault = (line: Line, detail: string, fix: string): MillraceError =>
    new MillraceError('BODY_NOT_HL7', `Line ${lineNumber(text, line.start)} ${detail}`, { fix });
  const beginning = (line: Line): string => quoted(line.text.slice(0, SHOWN));
  let message: RawMessage | undefined;
  let endsInCr = false;
  let lastEnd = 0;
  let lines = 0;
  let inBatch = 0;
  for (const line of linesOf(text)) {
    if (++lines > MOST_MARKS) throw tooManyMarks();
    if (ENVELOPE.test(line.text) && (!message || isSegment(line.text, message.delimiters))) {
      const stated = /^BTS.(\d+)/.exec(line.text)?.[1];
      if (stated !== undefined && Number(stated) !== inBatch) {
        const detail = `says that its batch has ${stated.slice(0, SHOWN)} messages, but it has ${inBatch}.`;
        throw fault(line, detail, 'Get the whole file again, or correct BTS-1.');
      }
      if (message) yield message;
      [message, inBatch] = [undefined, 0];
    } else if (line.text.startsWith('MSH')) {
      if (message) yield message;
      const delimiters = delimitersIn(line.text);
      if (!delimiters) {
        const detail = `begins ${beginning(line)}, which does not name its separators.`;
        throw fault(line, detail, 'Follow MSH with marks that all differ, as in MSH|^~\\&|.');
      }
      message = { delimiters, segments: [line.text], terminated: true };
      endsInCr = text[line.end] === '\r' && text[line.end + 1] !== '\n';
      [lines, inBatch] = [1, inBatch + 1];
    } else if (!message) {
      const detail = `begins ${beginning(line)}, but an HL7 v2 message begins with MSH.`;
      throw fault(line, detail, 'Remove what comes before MSH.');
    } else if (isSegment(line.text, message.delimiters)) {
      message.segments.push(line.text);
    } else if (endsInCr && !text.slice(lastEnd, line.start).includes('\r')) {
      // Where segments end in CR, a bare LF is a line break that someone typed into a value.
      message.segments.push(message.segments.pop() + text.slice(lastEnd, line.end));
    } else {
      const detail = `begins ${beginning(line)}, which is not a segment's name and ${message.delimiters.field}.`;
      throw fault(line, detail, 'Keep each segment on one line, and write a line break in a value as \\.br\\.');
    }
    lastEnd = line.end;
    if (message) message.terminated = line.end < text.length;
  }
  if (message) yield message;
}

export const noMessage = (): MillraceError =>
  new MillraceError('BODY_NOT_HL7', 'There is no HL7 message here.', { fix: 'Send text that begins with MSH.' });

/** The message of a text that must hold exactly one. */
export function onlyMessageIn(text: string): RawMessage {
  const refuse = (detail: string): MillraceError =>
    new MillraceError('NOT_ONE_HL7_MESSAGE', detail, { fix: 'Send one message at a time, beginning with MSH.' });
  if (ENVELOPE.test(text.trimStart())) throw refuse('This is a batch (FHS or BHS), not one HL7 message.');
  const [first, second] = messagesIn(text);
  if (!first) throw noMessage();
  if (second) throw refuse('There are several HL7 messages here, not one.');
  return first;
}

/** The fields of a segment as they are written, by their numbers. */
export function rawFields(segment: string, { field }: Delimiters, most?: number): string[] {
  const fields = segment.split(field, most);
  if (fields[0] === 'MSH') fields.splice(1, 0, field);
  return fields;
}
