import { expect, it } from 'vitest';
import { didYouMean, quoted } from './words.ts';

it.each([
  ['prcie', 'price'],
  ['PRICE', 'price'],
  ['pric', 'price'],
  ['xprice', 'price'],
  ['ship-orders-eu22', 'ship-orders-eu2'],
  ['shp-ordrs-eu1', 'ship-orders-eu1'],
  ['review', undefined],
  ['', undefined],
])('takes %j for %j', (word, nearest) => {
  expect(didYouMean(word, ['price', 'ship-orders-eu1', 'ship-orders-eu2'])).toBe(nearest);
});

it("quotes a user's text short, and safe for a terminal", () => {
  expect(quoted('a\u001b[2J\u009b\u202e')).toBe('"a\\u001b[2J\\u009b\\u202e"');
  expect(quoted('x'.repeat(1000))).toBe(`"${'x'.repeat(80)}…"`);
});
