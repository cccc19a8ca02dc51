import { expect, it } from 'vitest';
import { readScalar, writeScalar } from './scalar-text.ts';
import { kindOf } from './schema.ts';

it('reads back every scalar as it wrote it, and rounds no long number', () => {
  const types = ['string', 'number', 'boolean', 'null'];
  for (const value of [200, '200', 1.5, '007', true, 'true', null, 'null', 'CH', '9007199254740993'])
    expect(readScalar(writeScalar(value, types), types)).toBe(value);
  expect(readScalar('200', ['string'])).toBe('200');
});

it('shows as JSON whatever does not have the shape of its schema', () => {
  expect(kindOf({ type: 'array', items: { type: 'string' } }, ['a'])).toBe('list');
  expect(kindOf({ type: 'array', items: { type: 'string' } }, 'a')).toBe('json');
  expect(kindOf({ type: 'string' }, { a: 1 })).toBe('json');
  expect(kindOf({}, 1)).toBe('json');
});
