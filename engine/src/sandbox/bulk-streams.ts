import { PassThrough } from 'node:stream';
import type { Body } from '../model/message.ts';
import type { MessageTools } from '../model/node-tools.ts';

const CHUNK_BYTES = 256 * 1024;

/** A body as text, a piece at a time. */
export async function* textChunks(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  for await (const chunk of bytes) {
    for (let start = 0; start < chunk.length; start += CHUNK_BYTES) {
      yield decoder.decode(chunk.subarray(start, start + CHUNK_BYTES), { stream: true });
    }
  }
}

/** Feeds `MessageTools.write` piece by piece, no faster than it stores them. */
export class BodyWriter {
  /** Set once it has been stored. */
  body: Body | undefined;
  readonly #pipe = new PassThrough().on('error', () => {});
  readonly #stored: Promise<Body>;
  #failure: { error: unknown } | undefined;
  #wake: (() => void) | undefined;

  constructor(tools: MessageTools) {
    this.#stored = tools.write(this.#pipe);
    this.#stored.catch((error: unknown) => {
      this.#failure = { error };
      this.#wake?.();
    });
  }

  async push(text: string): Promise<void> {
    if (!this.#failure) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        // After a failed write, the store's own error is the one to wait for.
        this.#pipe.write(text, (error) => error || resolve());
      });
    }
    if (this.#failure) throw this.#failure.error;
  }

  async end(): Promise<Body> {
    this.#pipe.end();
    this.body = await this.#stored;
    return this.body;
  }

  abort(): void {
    if (this.body === undefined) this.#pipe.destroy(new Error('The function did not finish this output.'));
  }
}
