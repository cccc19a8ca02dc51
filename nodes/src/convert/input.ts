import { isSpilled, type Message, type MessageTools } from '@millrace/engine/model';
import { CONVERT_LIMITS, mebibytes, pastLimit, unreadable } from './errors.ts';

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const WRAPPED_BASE64 = /^[A-Za-z0-9+/]{60,}\r?\n/;
const MARKS: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be', efbb: 'utf-8' };

/** A message's bytes, with the Base64 of a binary one taken off. */
export interface Input extends Pick<MessageTools, 'write' | 'log'> {
  readonly binary: boolean;
  /** Undefined for bytes whose charset nobody has declared. */
  readonly charset: string | undefined;
  /** Fewer than `length` only at the end. */
  bytes(start: number, length: number): Promise<Buffer>;
}

export const CHARSET_FIX = 'Set `charset` to the one that the file was saved in, such as windows-1252.';

const notBase64 = (): Error =>
  unreadable('The body is binary, but is not Base64 on one line.', 'Send the file to a node that has `sends: binary`.');

export async function inputOf(
  { body, type }: Message,
  tools: MessageTools,
  { charset, from }: { charset?: string; from: string },
): Promise<Input> {
  const inline = isSpilled(body) ? undefined : Buffer.from(body);
  async function stored(start: number, length: number): Promise<Buffer> {
    if (inline) return inline.subarray(start, start + length);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of tools.stream(body, start)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size >= length) break;
    }
    return Buffer.concat(chunks, Math.min(size, length));
  }
  async function decoded(start: number, length: number): Promise<Buffer> {
    const text = (await stored(Math.floor(start / 3) * 4, Math.ceil(length / 3) * 4 + 4)).toString('latin1');
    if (!BASE64.test(text)) throw notBase64();
    return Buffer.from(text, 'base64').subarray(start % 3, (start % 3) + length);
  }

  const { write, log } = tools;
  const asText = { binary: false, charset: 'utf-8', bytes: stored, write, log };
  if (type !== 'binary' && from !== 'xlsx') return asText;
  const opening = (await stored(0, 4096)).toString('latin1');
  if (WRAPPED_BASE64.test(opening)) throw notBase64();
  // The dead letter of a row keeps the type of its file, but is text so that it can be edited.
  if (!BASE64.test(opening)) return asText;
  const marked = MARKS[Buffer.from(opening, 'base64').toString('hex', 0, 2)];
  return { binary: true, charset: marked ?? charset, bytes: decoded, write, log };
}

export async function wholeBytes(input: Input): Promise<Buffer> {
  const { documentBytes } = CONVERT_LIMITS;
  const bytes = await input.bytes(0, documentBytes + 1);
  if (bytes.length <= documentBytes) return bytes;
  throw pastLimit(
    `This format is read whole, and the body is over ${mebibytes(documentBytes)}.`,
    'Split it, or send it as CSV or JSON Lines, which stream.',
  );
}

/** Gives text without its byte-order mark, and throws on bytes that the charset lacks. */
export function decoderOf(charset = 'utf-8'): (bytes: Uint8Array) => string {
  const decoder = new TextDecoder(charset, { fatal: true });
  // Unless it streams, Node reads windows-1252 as Latin-1, which has no euro sign.
  const stream = decoder.encoding === 'windows-1252';
  return (bytes) => decoder.decode(bytes, { stream });
}

/** `declared` finds the charset that a document names in its own first bytes. */
export async function wholeText(input: Input, declared?: (opening: string) => string | undefined): Promise<string> {
  const bytes = await wholeBytes(input);
  const charset = input.charset ?? declared?.(bytes.toString('latin1', 0, 1024)) ?? 'utf-8';
  try {
    return decoderOf(charset)(bytes);
  } catch {
    throw unreadable(`The body is not ${charset} text.`, CHARSET_FIX);
  }
}
