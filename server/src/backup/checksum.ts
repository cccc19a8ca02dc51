import { createHash } from 'node:crypto';
import type { Entry } from './manifest.ts';

/** Measures bytes on their way elsewhere. */
export class Checksum {
  readonly #hash = createHash('sha256');
  #bytes = 0;

  async *over(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      this.#hash.update(chunk);
      this.#bytes += chunk.length;
      yield chunk;
    }
  }

  finish(): Omit<Entry, 'path'> {
    return { bytes: this.#bytes, sha256: this.#hash.digest('hex') };
  }
}
