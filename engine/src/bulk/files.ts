import { createHash } from 'node:crypto';
import { MillraceError } from '../model/errors.ts';
import type { BulkRef } from '../model/message.ts';
import type { BlobStore, ByteRange, Tenant } from '../ports.ts';
import { isBlobKey, missingBlob } from './blobs.ts';
import { inPieces } from './pieces.ts';

const FORMAT = 1;
const PIECE_BYTES = 256 * 1024;

const sealContext = (id: string, index: number): string => `bulk:${FORMAT}:${id}:${index}`;

const damaged = (id: string, cause?: unknown): MillraceError =>
  new MillraceError('BULK_DAMAGED', `The bulk file ${id} was cut short or altered, or has an unknown format.`, {
    fix: 'Restore it from a backup. If a newer Millrace wrote it, upgrade this server.',
    cause,
  });

/**
 * One tenant's bulk files, encrypted. A file is a row of records: a format byte, then one piece of the body sealed to
 * the file's id and its own position. Only the last piece is short, and it is there even when empty, so a file cannot
 * lose its end unnoticed.
 */
export class BulkFiles {
  readonly #blobs: BlobStore;
  readonly #tenant: Pick<Tenant, 'id' | 'cipher'>;
  readonly #overhead: number;
  readonly #recordBytes: number;

  constructor(blobs: BlobStore, tenant: Pick<Tenant, 'id' | 'cipher'>) {
    this.#blobs = blobs;
    this.#tenant = tenant;
    this.#overhead = 1 + tenant.cipher.overhead;
    this.#recordBytes = PIECE_BYTES + this.#overhead;
  }

  /** Resolves once the file is durable. An `id` is up to 100 letters, digits, `_` and `-`, and names one body for ever. */
  async write(id: string, chunks: AsyncIterable<Uint8Array>): Promise<BulkRef> {
    const { cipher } = this.#tenant;
    const hash = createHash('sha256');
    let bytes = 0;
    async function* records(): AsyncGenerator<Uint8Array> {
      let index = 0;
      for await (const piece of inPieces(chunks, PIECE_BYTES)) {
        hash.update(piece);
        bytes += piece.length;
        yield Buffer.concat([Buffer.of(FORMAT), cipher.seal(piece, sealContext(id, index++))]);
      }
    }
    await this.#blobs.write(this.#key(id), records());
    return { id, bytes, sha256: hash.digest('hex') };
  }

  /** Yields only bytes that were authenticated. A range that runs past the end stops there. */
  async *read(id: string, range?: ByteRange): AsyncIterable<Uint8Array> {
    const bytes = await this.bytes(id);
    if (bytes === undefined) throw missingBlob();
    const end = Math.min(range?.end ?? bytes, bytes);
    const start = Math.min(range?.start ?? 0, end);
    const first = Math.floor(start / PIECE_BYTES);
    // A read that reaches the end takes in the short piece, which proves that the end is the real one.
    const last = Math.floor((end === bytes ? end : Math.max(start, end - 1)) / PIECE_BYTES);
    const stored = this.#blobs.read(this.#key(id), {
      start: first * this.#recordBytes,
      end: (last + 1) * this.#recordBytes,
    });
    let index = first;
    for await (const record of inPieces(stored, this.#recordBytes)) {
      if (index > last) return;
      const offset = index * PIECE_BYTES;
      const wanted = this.#open(id, index++, record).subarray(Math.max(start - offset, 0), end - offset);
      if (wanted.length > 0) yield wanted;
    }
  }

  /** The length of the body, or undefined if there is no such file. `id` may be anything that a user typed. */
  async bytes(id: string): Promise<number | undefined> {
    const size = isBlobKey(this.#key(id)) ? await this.#blobs.size(this.#key(id)) : undefined;
    if (size === undefined) return undefined;
    const lastPiece = (size % this.#recordBytes) - this.#overhead;
    if (lastPiece < 0) throw damaged(id);
    return Math.floor(size / this.#recordBytes) * PIECE_BYTES + lastPiece;
  }

  delete(id: string): Promise<void> {
    return this.#blobs.delete(this.#key(id));
  }

  #key(id: string): string {
    return `${this.#tenant.id}/${id}`;
  }

  #open(id: string, index: number, record: Buffer): Buffer {
    if (record[0] !== FORMAT) throw damaged(id);
    try {
      return this.#tenant.cipher.open(record.subarray(1), sealContext(id, index));
    } catch (cause) {
      throw damaged(id, cause);
    }
  }
}
