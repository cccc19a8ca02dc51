import { MillraceError, quoted } from '@millrace/engine/model';
import { type ExactJson, ExactNumber, type ExactObject, isObject } from '../shared/exact-json.ts';
import { readPath } from '../shared/paths.ts';
import { type Delimiters, delimitersOf, USUAL_ENCODING, USUAL_FIELD } from './delimiters.ts';
import { type Escapes, escapesOf } from './escapes.ts';
import { MOST_MARKS, markCounter, tooManyMarks } from './limits.ts';

const SEGMENT_KEY = /^(?!MSH_|FHS|BHS|BTS|FTS)[A-Z][A-Z\d]{2}(?:_(?:[2-9]|[1-9]\d+))?$/;
const PART_KEY = /^([1-9]\d*)(?:_([2-9]|[1-9]\d+))?$/;

const unwritable = (detail: string, fix: string): MillraceError => new MillraceError('HL7_UNWRITABLE', detail, { fix });

/** A field may be given as its only value. */
const asField = (value: ExactJson | undefined): ExactObject => (isObject(value) ? value : { 1: value ?? null });

function delimitersFor(header: ExactObject): Delimiters {
  const [field, encoding] = [asField(header[1])[1] ?? USUAL_FIELD, asField(header[2])[1] ?? USUAL_ENCODING];
  const delimiters = typeof field === 'string' && typeof encoding === 'string' && delimitersOf(field, encoding);
  if (delimiters) return delimiters;
  throw unwritable('MSH.1 and MSH.2 are not separators that all differ.', 'Remove them, which gives |^~\\&.');
}

/** MSH, then those that `segments` lists, then the rest as they stand. */
function segmentKeys(message: ExactObject): string[] {
  const listed = message.segments ?? [];
  if (!Array.isArray(listed) || !listed.every((key) => typeof key === 'string')) {
    throw unwritable('segments is not a list of names.', 'Write it like ["MSH", "PID", "OBX", "OBX_2"], or remove it.');
  }
  const keys = Object.keys(message);
  if (keys.length + listed.length > 2 * MOST_MARKS) throw tooManyMarks();
  return [...new Set(['MSH', ...listed, ...keys])].filter(
    (key) => key !== 'segments' && key !== 'unterminated' && readPath(message, [key]) != null,
  );
}

class MessageWriter {
  readonly #delimiters: Delimiters;
  readonly #escapes: Escapes;
  readonly #countMarks: (text: string) => void;
  #separators = 0;

  constructor(delimiters: Delimiters) {
    this.#delimiters = delimiters;
    this.#escapes = escapesOf(delimiters);
    this.#countMarks = markCounter(delimiters);
  }

  segment(key: string, segment: ExactJson | undefined): string {
    if (!SEGMENT_KEY.test(key) || !isObject(segment)) {
      const fix = 'Name segments like PID, OBX and OBX_2, make each an object of fields, and remove anything else.';
      throw unwritable(`${quoted(key)} is not a segment of an HL7 message.`, fix);
    }
    const { field, component, repeat, escape: mark = '', subcomponent = '', truncation = '' } = this.#delimiters;
    const fields = this.#parts(key, Object.keys(segment), repeat, (part) =>
      this.#field(`${key}.${part}`, asField(segment[part])),
    );
    if (key !== 'MSH') return [key.slice(0, 3), ...fields].join(field);
    return ['MSH', component + repeat + mark + subcomponent + truncation, ...fields.slice(2)].join(field);
  }

  #field(path: string, field: ExactObject): string {
    if (path === 'MSH.1' || path === 'MSH.2') return '';
    const { component, subcomponent } = this.#delimiters;
    const keys = Object.keys(field).filter((key) => !key.endsWith('_raw'));
    const write = (key: string): string => this.#value(`${path}.${key}`, field[key] ?? '', field[`${key}_raw`]);
    return this.#parts(path, keys, subcomponent, write).join(component);
  }

  #value(path: string, value: ExactJson, raw: ExactJson | undefined): string {
    if (typeof value === 'number' || value instanceof ExactNumber) return this.#escapes.encode(String(value));
    if (typeof value !== 'string') {
      const fix = 'Give text or a number. A second repeat has a key like 3_2, and so has a second subcomponent.';
      throw unwritable(`${path} is neither text nor a number.`, fix);
    }
    this.#countMarks(typeof raw === 'string' && raw.length > value.length ? raw : value);
    const asRead = typeof raw === 'string' && this.#escapes.isOneValue(raw) && this.#escapes.decode(raw) === value;
    return asRead ? raw : this.#escapes.encode(value);
  }

  /** Puts what keys such as `3` and `3_2` stand for in their places, with `inner` between those of one number. */
  #parts(path: string, keys: readonly string[], inner: string | undefined, write: (key: string) => string): string[] {
    const places: string[][] = [];
    for (const key of keys) {
      const [, number, nth] = PART_KEY.exec(key) ?? [];
      if (!number) throw unwritable(`${path} has the key ${quoted(key)}.`, 'Use numbers from 1, such as 3 or 3_2.');
      if (nth && !inner) throw unwritable(`${path}.${key} needs a separator that MSH.2 lacks.`, 'Remove MSH.2.');
      const [outer, index] = [Number(number) - 1, Number(nth ?? 1) - 1];
      const place = places[outer] ?? [];
      this.#separators += Math.max(0, outer - Math.max(0, places.length - 1));
      this.#separators += Math.max(0, index - Math.max(0, place.length - 1));
      if (this.#separators > MOST_MARKS) throw tooManyMarks();
      place[index] = write(key);
      places[outer] = place;
    }
    return Array.from(places, (place) => place?.join(inner) ?? '');
  }
}

/** The text of a message in the shape that `readMessage` gives. Its segments end in CR. */
export function writeMessage(message: ExactJson): string {
  if (!isObject(message) || !isObject(message.MSH)) {
    const fix = 'Give an object like {"MSH": {"9": {"1": "ADT", "2": "A01"}, "10": "1"}, "PID": {"3": "123"}}.';
    throw unwritable('This has no MSH segment, so it is not an HL7 message.', fix);
  }
  const writer = new MessageWriter(delimitersFor(message.MSH));
  const segments = segmentKeys(message).map((key) => writer.segment(key, message[key]));
  return segments.join('\r') + (message.unterminated === true ? '' : '\r');
}
