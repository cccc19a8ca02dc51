import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseRouteKey, routeTable } from './route-table.ts';

const POSITIONS = [0, 1, 2, 3, 4, 7, 8, 30, 31, 32, 52, 53, 63, 64, 65, 200, 999];
const bitmaps = fc.subarray(POSITIONS).map((bits) => bits.reduce((all, bit) => all | (1n << BigInt(bit)), 0n));
const names = fc.array(fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f'), { maxLength: 3 });
const spellings = fc.constantFrom(
  String,
  (mask) => `0x${mask.toString(16)}`,
  (mask) => `0b${mask.toString(2)}`,
);
const routeLists = fc.uniqueArray(
  fc.tuple(bitmaps, spellings, names).map(([mask, spell, targets]) => ({ mask, key: spell(mask), targets })),
  { selector: ({ key }) => key, maxLength: 12 },
);

it('gives what trying every route would, each target once', () => {
  const property = fc.property(routeLists, names, bitmaps, (routes, otherwise, extra) => {
    const targetsOf = routeTable(Object.fromEntries(routes.map(({ key, targets }) => [key, targets])), otherwise);
    for (const bitmap of [extra, ...routes.flatMap(({ mask }) => [mask | extra, mask & ~(1n << 999n)])]) {
      const matching = routes.filter(({ mask }) => (bitmap & mask) === mask);
      const expected = matching.length > 0 ? matching.flatMap(({ targets }) => targets) : otherwise;
      expect(targetsOf(bitmap).sort()).toEqual([...new Set(expected)].sort());
    }
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

it('reads keys in three bases, and nothing else', () => {
  expect(['0x1F', '0b101', '010', '0'].map(parseRouteKey)).toEqual([31n, 5n, 10n, 0n]);
  for (const key of ['', ' 1', '-1', '1.0', '1e3', '0x', '0b2', '0o7', '1n'])
    expect(parseRouteKey(key)).toBeUndefined();
});
