import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
import { LIMITS, MillraceError, messageOf } from '@millrace/engine';

/** Both as it arrives and once decompressed. */
const ANSWER_BYTES = LIMITS.readableBytes;

const DECOMPRESSORS = new Map([
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
]);

export const codeOf = (error: unknown): string => (error instanceof Error && 'code' in error ? String(error.code) : '');

const tooLarge = (url: URL): MillraceError =>
  new MillraceError('FETCH_TOO_LARGE', `The answer from ${url.origin} is over ${ANSWER_BYTES / 1024 ** 2} MiB.`, {
    kind: 'too-large',
    fix: 'Ask for it in pages, or in parts with a Range header.',
  });

export const badAnswer = (url: URL, cause: unknown): MillraceError =>
  new MillraceError('FETCH_BAD_ANSWER', `The answer from ${url.origin} cannot be read: ${messageOf(cause)}`, {
    fix: 'Check that the URL leads to an HTTP server, and what that server sends.',
    cause,
  });

/** The whole body, decompressed. One in an encoding that we did not ask for stays as it came. */
export async function readAnswer(url: URL, body: AsyncIterable<Uint8Array>, encoding = ''): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > ANSWER_BYTES) throw tooLarge(url);
    chunks.push(chunk);
  }
  const decompress = DECOMPRESSORS.get(encoding.toLowerCase());
  if (!decompress || bytes === 0) return Buffer.concat(chunks);
  return decompress(Buffer.concat(chunks), { maxOutputLength: ANSWER_BYTES }).catch((cause: unknown) => {
    throw codeOf(cause) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge(url) : badAnswer(url, cause);
  });
}
