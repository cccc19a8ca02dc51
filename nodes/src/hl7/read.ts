import type { ExactObject } from '../shared/exact-json.ts';
import type { Delimiters } from './delimiters.ts';
import { type Escapes, escapesOf } from './escapes.ts';
import { markCounter } from './limits.ts';
import { type RawMessage, rawFields } from './segments.ts';

/** The first of anything has the plain key, so a path means the same whether or not more follow. */
const keyOf = (name: string | number, index: number): string => (index === 0 ? `${name}` : `${name}_${index + 1}`);

/** Leaves out what is empty, except the last of a list, which says how many separators to write back. */
function eachPart(parts: readonly string[], visit: (part: string, index: number) => void): void {
  parts.forEach((part, index) => {
    if (part !== '' || index === parts.length - 1) visit(part, index);
  });
}

function readField(text: string, { component, subcomponent }: Delimiters, escapes: Escapes): ExactObject {
  const field: ExactObject = {};
  eachPart(text.split(component), (part, position) => {
    eachPart(subcomponent ? part.split(subcomponent) : [part], (raw, index) => {
      const key = keyOf(position + 1, index);
      const value = escapes.decode(raw);
      field[key] = value;
      if (!escapes.writesAs(value, raw)) field[`${key}_raw`] = raw;
    });
  });
  return field;
}

function readSegment(text: string, delimiters: Delimiters, escapes: Escapes): ExactObject {
  const fields = rawFields(text, delimiters);
  const segment: ExactObject = {};
  eachPart(fields, (field, number) => {
    if (number === 0) return;
    if (fields[0] === 'MSH' && number <= 2) segment[number] = { 1: field };
    else {
      eachPart(field.split(delimiters.repeat), (repeat, index) => {
        segment[keyOf(number, index)] = readField(repeat, delimiters, escapes);
      });
    }
  });
  return segment;
}

/** A message as JSON, in which `PID.3.1` is component 1 of field 3 of PID. docs/hl7.md gives the whole shape. */
export function readMessage({ delimiters, segments, terminated }: RawMessage): ExactObject {
  markCounter(delimiters)(segments.join('\r'));
  const escapes = escapesOf(delimiters);
  const seen = new Map<string, number>();
  const message: ExactObject = {};
  for (const segment of segments) {
    const name = segment.slice(0, 3);
    const index = seen.get(name) ?? 0;
    seen.set(name, index + 1);
    message[keyOf(name, index)] = readSegment(segment, delimiters, escapes);
  }
  message.segments = Object.keys(message);
  if (!terminated) message.unterminated = true;
  return message;
}
