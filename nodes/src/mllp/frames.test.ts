import fc from 'fast-check';
import { expect, it } from 'vitest';
import { FrameReader, framed } from './frames.ts';

it('finds the same frames wherever the bytes are cut, and keeps no more of one than its cap', () => {
  const body = fc.array(fc.constantFrom('a', 'é', 'b\r', '\x1c', '\x0b'), { maxLength: 12 }).map((b) => b.join(''));
  const property = fc.property(fc.array(body), fc.infiniteStream(fc.integer({ min: 1, max: 30 })), (texts, sizes) => {
    const bodies = texts.map((text) => Buffer.from(text));
    const wire = Buffer.concat(bodies.flatMap((bytes) => [framed(bytes), Buffer.from('\n')]));
    const reader = new FrameReader(8);
    const frames = [];
    for (let at = 0, to = 0; at < wire.length; at = to) {
      to += sizes.next().value;
      frames.push(...reader.read(wire.subarray(at, to)));
    }
    expect(frames).toEqual(bodies.map((bytes) => ({ bytes: bytes.subarray(0, 8), tooLarge: bytes.length > 8 })));
  });
  fc.assert(property, { seed: 17, numRuns: 300 });
});

it('drops a frame that its sender abandoned for another', () => {
  const frames = [...new FrameReader(100).read(Buffer.from('\x0bMSH|half\x0bMSH|whole\x1c\r'))];
  expect(frames.map(({ bytes }) => bytes.toString())).toEqual(['MSH|whole']);
});
