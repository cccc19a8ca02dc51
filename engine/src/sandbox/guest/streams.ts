import { type Ask, refuse } from './host.ts';

const CHUNK_LENGTH = 256 * 1024;

export type Chunks = Iterable<string> | AsyncIterable<string>;

/** Stands for a body that `context.write` has stored. */
export class Written {
  readonly call: number;
  readonly stream: number;

  constructor(call: number, stream: number) {
    this.call = call;
    this.stream = stream;
  }

  toJSON(): never {
    throw refuse('BAD_RETURN', 'What context.write() gives cannot be put inside a value.', 'Return it by itself.');
  }
}

export async function* spilledChunks(ask: Ask): AsyncGenerator<string> {
  const { value: stream } = await ask<number>('lines.open', null);
  for (;;) {
    const { payload } = await ask('lines.next', stream);
    if (typeof payload !== 'string') return;
    yield payload;
  }
}

export async function* linesOf(chunks: Chunks, longest: number): AsyncGenerator<string> {
  let rest = '';
  let atStart = true;
  for await (const chunk of chunks) {
    const lines = (atStart && chunk[0] === '\uFEFF' ? chunk.slice(1) : chunk).split('\n');
    atStart &&= chunk === '';
    lines[0] = rest + lines[0];
    if (lines[0].length > longest) {
      throw refuse('LINE_TOO_LONG', `A line is longer than ${longest} characters.`, 'Send it with line breaks.');
    }
    rest = lines.pop() ?? '';
    for (const line of lines) yield line.endsWith('\r') ? line.slice(0, -1) : line;
  }
  if (rest !== '') yield rest;
}

export async function write(ask: Ask, call: number, chunks: Chunks): Promise<Written> {
  const { value: stream } = await ask<number>('write.open', null);
  let buffer = '';
  try {
    for await (const chunk of typeof chunks === 'string' ? [chunks] : chunks) {
      if (typeof chunk !== 'string') throw new TypeError(`context.write() takes strings, not a ${typeof chunk}.`);
      buffer += chunk;
      while (buffer.length >= CHUNK_LENGTH) {
        // A surrogate pair must cross in one piece.
        const end = (buffer.charCodeAt(CHUNK_LENGTH - 1) & 0xfc00) === 0xd800 ? CHUNK_LENGTH - 1 : CHUNK_LENGTH;
        await ask('write.push', { stream, text: buffer.slice(0, end) });
        buffer = buffer.slice(end);
      }
    }
    await ask('write.push', { stream, text: buffer });
    await ask('write.end', stream);
  } catch (error) {
    await ask('write.abort', stream);
    throw error;
  }
  return new Written(call, stream);
}
