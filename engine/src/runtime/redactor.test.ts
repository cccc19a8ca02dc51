import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Redactor } from './redactor.ts';

function knowing(...values: string[]) {
  const redactor = new Redactor();
  for (const value of values) redactor.remember(value);
  return redactor;
}

it('hides a value however it was encoded, and leaves the rest', () => {
  const value = 'P@ss "wörd"/1+1';
  const redactor = knowing(`${value}\n`, 'abc');
  expect(redactor.hide(`abc ${value}, twice: ${value}.`)).toBe('abc [secret], twice: [secret].');
  expect(redactor.hide(JSON.stringify({ value }))).toBe('{"value":"[secret]"}');
  expect(redactor.hide(`?${new URLSearchParams({ value })}`)).toBe('?value=[secret]');
  expect(redactor.hide(new URL(`http://shop.test/${value}`).href)).toBe('http://shop.test/[secret]');
  for (const user of ['a', 'ab', 'abc']) {
    const header = Buffer.from(`${user}:${value}\n`).toString('base64');
    expect(redactor.hide(header)).toMatch(/^.{3,6}\[secret\].{0,3}$/);
  }
});

it('hides values that overlap, and the fields of a JSON one', () => {
  expect(knowing('abcdef', 'defghi', 'abcd').hide('<abcdefghi>')).toBe('<[secret]>');
  const redactor = knowing('{"user":"app","password":"correct horse"}');
  expect(redactor.hide('app: correct horse')).toBe('app: [secret]');
});

it('hides the start of a value wherever the text was cut', () => {
  const value = fc.stringMatching(/^[a-z\d]{4,300}$/, { size: 'max' });
  const property = fc.property(value, fc.nat(), (secret, cut) => {
    const start = secret.slice(0, 4 + (cut % secret.length));
    expect(knowing(secret).hide(`: ${start}…`)).toBe(': [secret]…');
  });
  fc.assert(property, { seed: 1 });
});

it('forgets old values, but not one that is still in use', () => {
  const redactor = knowing('forgotten');
  for (let index = 0; index < 2500; index++) {
    if (index % 500 === 0) redactor.remember('in use');
    redactor.remember(`value ${index}.`);
  }
  expect(redactor.hide('forgotten, in use, value 2499.')).toBe('forgotten, [secret], [secret]');
});
