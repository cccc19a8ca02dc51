import { buffer } from 'node:stream/consumers';
import { MillraceError } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { Body } from '../model/message.ts';
import type { MessageTools } from '../model/node-tools.ts';
import type { Scope } from '../scope.ts';

export type Reading = Pick<MessageTools, 'read' | 'stream'>;

const unreadable = (bytes: number): MillraceError =>
  new MillraceError(
    'BODY_TOO_LARGE',
    `The body has ${bytes} bytes, and only ${LIMITS.readableBytes} can be read at once.`,
    {
      fix: 'Stream it with message.lines().',
    },
  );

/** The tools that read a body, inline or spilled. */
export function readingOf(scope: Scope): Reading {
  async function* stream(body: Body, start = 0): AsyncIterable<Uint8Array> {
    if (typeof body === 'string') yield Buffer.from(body).subarray(start);
    else yield* scope.files.read(body.id, { start, end: body.bytes });
  }
  return {
    stream,
    async read(body) {
      if (typeof body === 'string') return body;
      if (body.bytes > LIMITS.readableBytes) throw unreadable(body.bytes);
      return (await buffer(stream(body))).toString();
    },
  };
}
