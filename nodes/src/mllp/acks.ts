import { randomBytes } from 'node:crypto';
import { escapesOf } from '../hl7/escapes.ts';
import { type Header, headerOf } from '../hl7/header.ts';
import { rawFields } from '../hl7/segments.ts';

const LONGEST_REASON = 500;
const USUAL_HEADER = headerOf(Buffer.from('MSH|^~\\&|||||||||P|2.5')) as Header;

/** Stored; wrong in itself; or not stored for now. */
export type AckCode = 'AA' | 'AE' | 'AR';

/** The answer to a message, in its own separators and charset. `header` is undefined if it had none. */
export function ackFor(header: Header | undefined, code: AckCode, reason = ''): Buffer {
  const { delimiters, fields } = header ?? USUAL_HEADER;
  const [, , encoding, sender, sendingSite, receiver, receivingSite, , , type = '', id, mode, version] = fields;
  const [, event, structure] = type.split(delimiters.component);
  const ownType = ['ACK', event, event && structure && 'ACK'].filter(Boolean).join(delimiters.component);
  const time = `${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}+0000`;
  const ownId = randomBytes(10).toString('hex');
  const msh = ['MSH', encoding, receiver, receivingSite, sender, sendingSite, time, '', ownType, ownId, mode, version];
  if (fields[18]) msh[17] = fields[18];
  const plain = reason
    .slice(0, LONGEST_REASON)
    .replaceAll('→', '->')
    .replace(/[^ -~]/g, '?');
  const text = delimiters.escape ? escapesOf(delimiters).encode(plain) : plain.replace(/[^A-Za-z\d]/g, ' ');
  const msa = ['MSA', code, id, ...(text ? [text] : [])];
  return Buffer.from(`${msh.join(delimiters.field)}\r${msa.join(delimiters.field)}\r`, 'latin1');
}

export interface Ack {
  readonly code: string;
  /** As `Header` has it. */
  readonly controlId: string;
  /** MSA-3, and any ERR segments. */
  readonly reason: string;
}

/** Undefined if the frame is no acknowledgement. An odd charset or segment does not stop it from being one. */
export function readAck(bytes: Buffer): Ack | undefined {
  const { delimiters } = headerOf(bytes) ?? USUAL_HEADER;
  const segments = bytes.toString('latin1').split(/[\r\n]+/, 1000);
  const named = (name: string): string[] => segments.filter((segment) => segment.startsWith(name + delimiters.field));
  const [, code, controlId = '', text = ''] = rawFields(named('MSA')[0] ?? '', delimiters, 4);
  if (!code || !/^[AC][AER]$/.test(code)) return undefined;
  const said = [text, ...named('ERR')].join(' ').trim().slice(0, LONGEST_REASON);
  return { code, controlId, reason: escapesOf(delimiters).decode(Buffer.from(said, 'latin1').toString()) };
}
