import { isAscii } from 'node:buffer';
import { MillraceError, quoted } from '@millrace/engine/model';
import iconv from 'iconv-lite';
import { z } from 'zod';
import { headerOf } from './header.ts';

const CHARSETS = [
  'utf-8',
  ...[1, 2, 3, 4, 5, 6, 7, 8, 9, 15].map((part) => `iso-8859-${part}`),
  ...[0, 1, 2, 3, 4, 5, 6, 7].map((page) => `windows-125${page}`),
  'gb18030',
  'big5',
  'euc-kr',
];

/** HL7's own names, where they are not the usual ones. */
const NAMES = new Map([
  ['unicode utf-8', 'utf-8'],
  ['utf8', 'utf-8'],
  ['gb 18030-2000', 'gb18030'],
  ['big-5', 'big5'],
  ['ks x 1001', 'euc-kr'],
]);

/** Senders write these whatever they send. */
const VAGUE = new Set(['', 'ascii', 'unicode']);
const CHARSET_FIELD = 18;
/** Begins a shift to another charset in ISO 2022, whose bytes all look like ASCII. */
const SHIFT = 0x1b;

export const charset = z.enum(CHARSETS).default('utf-8').meta({
  title: 'Charset',
  description: 'For messages that name none in MSH-18.',
});

const wrongCharset = (detail: string, fix: string): MillraceError => new MillraceError('HL7_CHARSET', detail, { fix });

const nameIn = (bytes: Buffer): string => {
  const header = headerOf(bytes);
  return header?.fields[CHARSET_FIELD]?.split(header.delimiters.repeat)[0]?.trim() ?? '';
};

function knownAs(declared: string): string | undefined {
  const name = declared.toLowerCase();
  const usual = NAMES.get(name) ?? name.replace(/^8859\//, 'iso-8859-');
  return CHARSETS.includes(usual) ? usual : undefined;
}

/** The charset that the first MSH-18 of a file names. `opening` has one character for each byte. */
export const declaredCharset = (opening: string): string | undefined =>
  knownAs(nameIn(Buffer.from(/^MSH.*/m.exec(opening)?.[0] ?? '', 'latin1')));

/** The charset that MSH-18 names, or else `otherwise`. `bytes` are the message, in any charset that extends ASCII. */
function charsetOf(bytes: Buffer, otherwise: string): string {
  const declared = nameIn(bytes);
  const known = knownAs(declared);
  if (known) return known;
  const isVague = VAGUE.has(declared.toLowerCase());
  if (!bytes.includes(SHIFT) && (isVague || isAscii(bytes))) return otherwise;
  if (isVague) throw wrongCharset('The message shifts between charsets (ISO 2022).', 'Send UNICODE UTF-8.');
  throw wrongCharset(
    `MSH-18 names the charset ${quoted(declared)}, which is not supported.`,
    'Name one such as UNICODE UTF-8 or 8859/1.',
  );
}

/** The text of a frame, without a BOM. It throws rather than replace a byte. */
export function decodeMessage(bytes: Buffer, otherwise: string): string {
  const name = bytes.toString('latin1', 0, 3) === '\xef\xbb\xbf' ? 'utf-8' : charsetOf(bytes, otherwise);
  const text = iconv.decode(bytes, name, { stripBOM: false });
  if (iconv.encode(text, name).equals(bytes)) return text.replace(/^\uFEFF/, '');
  throw wrongCharset(`The message is not valid ${name}.`, "Name its charset in MSH-18, or in the node's charset.");
}

/** It throws rather than replace a character. */
export function encodeMessage(text: string, otherwise: string): Buffer {
  const name = charsetOf(Buffer.from(text), otherwise);
  const bytes = iconv.encode(text, name);
  if (iconv.decode(bytes, name) === text) return bytes;
  throw wrongCharset(`The message has a character that ${name} lacks.`, 'Set MSH-18 to UNICODE UTF-8.');
}
