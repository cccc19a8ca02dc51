import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { createCipher } from './cipher.ts';

const key = randomBytes(32);
const cipher = createCipher(key);
const stranger = createCipher(randomBytes(32));
const plain = Buffer.from('card 4111');

it.each([0, 1, 16, 70_000])('opens %i sealed bytes on any server that has the key', (length) => {
  const bytes = randomBytes(length);
  const sealed = cipher.seal(bytes, 'frame');
  expect(sealed.length).toBe(length + cipher.overhead);
  expect(createCipher(key).open(sealed, 'frame').equals(bytes)).toBe(true);
});

it('shows neither the text nor that two texts are the same', () => {
  expect(cipher.seal(plain).includes(plain)).toBe(false);
  expect(cipher.seal(plain).subarray(-20)).not.toEqual(cipher.seal(plain).subarray(-20));
});

it('refuses another key and another context', () => {
  const sealed = cipher.seal(plain, 'table:a');
  expect(() => stranger.open(sealed, 'table:a')).toThrow();
  expect(() => cipher.open(sealed, 'table:b')).toThrow();
  expect(() => cipher.open(sealed)).toThrow();
});

it('refuses a value that is altered or cut short at any byte', () => {
  const sealed = cipher.seal(plain);
  for (let at = 0; at < sealed.length; at++) {
    expect(() => cipher.open(sealed.map((byte, index) => (index === at ? byte ^ 1 : byte)))).toThrow();
    expect(() => cipher.open(sealed.subarray(0, at))).toThrow();
  }
});

it('digests a name the same way on every server, and differently for another name or key', () => {
  expect(cipher.digest('a:{b} c')).toMatch(/^[\w-]{24}$/);
  expect(createCipher(key).digest('a')).toBe(cipher.digest('a'));
  expect(stranger.digest('a')).not.toBe(cipher.digest('a'));
  expect(new Set(['', 'a', 'A', '\ud800', '\ud801', '\ufffd'].map(cipher.digest)).size).toBe(6);
});
