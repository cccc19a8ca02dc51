/**
 * Regroups `chunks` into pieces of exactly `size` bytes, and then always one shorter piece, which may be empty.
 * Every piece is the same memory: be done with one before asking for the next.
 */
export async function* inPieces(chunks: AsyncIterable<Uint8Array>, size: number): AsyncGenerator<Buffer> {
  const piece = Buffer.allocUnsafe(size);
  let filled = 0;
  for await (const chunk of chunks) {
    for (let taken = 0; taken < chunk.length; ) {
      const part = chunk.subarray(taken, taken + size - filled);
      piece.set(part, filled);
      filled += part.length;
      taken += part.length;
      if (filled === size) {
        yield piece;
        filled = 0;
      }
    }
  }
  yield piece.subarray(0, filled);
}
