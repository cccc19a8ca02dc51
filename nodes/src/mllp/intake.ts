import { createHash } from 'node:crypto';
import { type ErrorKind, type ListenerContext, MillraceError } from '@millrace/engine/model';
import { decodeMessage } from '../hl7/charsets.ts';
import { CONTROL_ID, headerOf } from '../hl7/header.ts';
import { onlyMessageIn } from '../hl7/segments.ts';
import { type AckCode, ackFor } from './acks.ts';
import type { Frame } from './frames.ts';

/** The refusals that sending the same message again cannot cure. */
const OWN_FAULTS: readonly ErrorKind[] = ['invalid', 'malformed', 'too-large'];

export interface IntakeSettings {
  readonly charset: string;
  readonly maxBytes: number;
  readonly dropResends: boolean;
}

export interface Answer {
  readonly code: AckCode;
  readonly ack: Buffer;
  readonly reason?: string;
}

const tooLarge = (maxBytes: number): MillraceError =>
  new MillraceError('FRAME_TOO_LARGE', `The message is larger than ${maxBytes} bytes.`, {
    kind: 'too-large',
    fix: "Send a smaller one, or raise the node's maxBytes.",
  });

/** Stores a frame's message, and only then makes its answer. */
export async function takeIn(frame: Frame, settings: IntakeSettings, send: ListenerContext['send']): Promise<Answer> {
  const header = headerOf(frame.bytes);
  try {
    if (frame.tooLarge) throw tooLarge(settings.maxBytes);
    const text = decodeMessage(frame.bytes, settings.charset);
    onlyMessageIn(text);
    // Senders reuse control ids, so only the whole text shows that a message is a resend.
    const isKeyed = settings.dropResends && header?.fields[CONTROL_ID];
    await send(text, isKeyed ? { key: createHash('sha256').update(text).digest('hex') } : {});
    return { code: 'AA', ack: ackFor(header, 'AA') };
  } catch (error) {
    const known = error instanceof MillraceError;
    const code = known && OWN_FAULTS.includes(error.kind) ? 'AE' : 'AR';
    const cause = known ? error.message : 'The message could not be stored.';
    const reason = `${cause} ${known && code === 'AE' ? error.fix : 'Send it again later.'}`;
    return { code, reason, ack: ackFor(header, code, reason) };
  }
}
