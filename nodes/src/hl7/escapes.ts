import { MillraceError } from '@millrace/engine/model';
import type { Delimiters } from './delimiters.ts';

/** Turns the text of one value into what stands for it in a message, and back. */
export interface Escapes {
  /** A sequence that stands for no character, such as `\H\`, is left as it is. */
  decode(raw: string): string;
  encode(text: string): string;
  /** Whether `encode` would spell `text` as `raw`, which it was decoded from. */
  writesAs(text: string, raw: string): boolean;
  /** Whether `raw` can stand in a message without ending its value. */
  isOneValue(raw: string): boolean;
}

/** The line ends, and the bytes that open and close an MLLP frame. */
const CONTROLS = ['\r', '\n', '\x0b', '\x1c'];
const ASCII_IN_HEX = /^X(?:[0-7][\dA-Fa-f])+$/;

const hexOf = (character: string): string => character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0');
const classOf = (characters: readonly (string | undefined)[]): string =>
  characters.map((character) => (character ? `\\x${hexOf(character)}` : '')).join('');

const noEscape = (character: string): MillraceError =>
  new MillraceError(
    'HL7_UNWRITABLE',
    `A value holds ${JSON.stringify(character)}, but MSH-2 has no escape character.`,
    {
      fix: 'Set MSH.2.1 to ^~\\&.',
    },
  );

export function escapesOf({ field, component, repeat, escape: mark, subcomponent, truncation }: Delimiters): Escapes {
  const named = Object.entries({ F: field, S: component, R: repeat, E: mark, T: subcomponent, P: truncation });
  const characters = new Map([...named, ['.br', '\n']]);
  const names = new Map(named.map(([name, character]) => [character, name]));
  const special = new RegExp(`[${classOf([...names.keys(), ...CONTROLS])}]`, 'g');
  const ending = new RegExp(`[${classOf([field, component, repeat, subcomponent, '\r'])}]`);
  const edge = classOf([mark]);
  const sequence = new RegExp(`${edge}(\\.br|[A-Z][\\dA-Fa-f]*|[.Z][^${edge}]{0,64})${edge}`, 'g');
  const characterOf = (whole: string, name: string): string =>
    characters.get(name) ?? (ASCII_IN_HEX.test(name) ? Buffer.from(name.slice(1), 'hex').toString() : whole);
  const encode = (text: string): string =>
    text.replace(special, (character) => {
      if (!mark) throw noEscape(character);
      return mark + (names.get(character) ?? `X${hexOf(character)}`) + mark;
    });
  return {
    decode: (raw) => (mark && raw.includes(mark) ? raw.replace(sequence, characterOf) : raw),
    encode,
    writesAs: (text, raw) => (mark ? encode(text) === raw : text.search(special) < 0),
    isOneValue: (raw) => !ending.test(raw),
  };
}
