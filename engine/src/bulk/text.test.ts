import { buffer } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { asBase64, asUtf8, capped } from './text.ts';

async function* chunksOf(bytes, size) {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

const SIZES = [1, 2, 3, 5, 1000];

it.each([
  [undefined, Buffer.from('\ufeffé\0€😀\r\n'), '\ufeffé\0€😀\r\n'],
  ['UTF-16LE', Buffer.from('\ufeffé😀', 'utf16le'), 'é😀'],
  ['windows-1252', Buffer.of(0x80, 0xe9, 0x93), '€é“'],
  ['shift_jis', Buffer.of(0x93, 0xfa, 0x96, 0x7b), '日本'],
])('reads text in %s wherever its chunks end', async (charset, bytes, text) => {
  for (const size of SIZES) expect(String(await buffer(asUtf8(chunksOf(bytes, size), charset)))).toBe(text);
});

it.each([
  ['NOT_TEXT', 'utf-8', [0x61, 0xff]],
  ['NOT_TEXT', 'utf-8', [0x61, 0xe2, 0x82]],
  ['NOT_TEXT', 'utf-8', [0xed, 0xa0, 0x80]],
  ['NOT_TEXT', 'utf-16le', [0x61, 0x00, 0x61]],
  ['UNKNOWN_CHARSET', 'klingon', [0x61]],
])('gives %s for %s bytes %j', async (code, charset, bytes) => {
  const reading = buffer(asUtf8(chunksOf(Buffer.from(bytes), 1), charset));
  await expect(reading).rejects.toMatchObject({ code, kind: 'malformed' });
});

it.each([0, 10, 11, 12])('writes %i bytes as one Base64 text wherever its chunks end', async (length) => {
  const bytes = Buffer.from(Array.from({ length }, (_, index) => 255 - index));
  for (const size of SIZES)
    expect(String(await buffer(asBase64(chunksOf(bytes, size))))).toBe(bytes.toString('base64'));
});

it('takes a body up to the cap, and stops reading one that is over it', async () => {
  expect(await buffer(capped(chunksOf(Buffer.alloc(10), 3), 10))).toHaveLength(10);
  let taken = 0;
  async function* endless() {
    for (;;) yield Buffer.of(taken++);
  }
  await expect(buffer(capped(endless(), 10))).rejects.toMatchObject({ kind: 'too-large' });
  expect(taken).toBe(11);
});
