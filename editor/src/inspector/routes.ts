import { parseRouteKey } from '@millrace/engine/model';

export type Routes = Record<string, string[]>;

/** The key of `mask`, in the notation of `like`. */
export function keyOf(mask: bigint, like: string): string {
  if (/^0x/i.test(like)) return `0x${mask.toString(16)}`;
  return /^0b/i.test(like) ? `0b${mask.toString(2)}` : String(mask);
}

/** Flips one bit of a route. Should another route have the new key, zeros are put in front, so that both stay. */
export function flipBit(routes: Routes, key: string, bit: number): Routes {
  let flipped = keyOf((parseRouteKey(key) ?? 0n) ^ (1n << BigInt(bit)), key);
  while (Object.hasOwn(routes, flipped)) flipped = flipped.replace(/^(0[xb])?/, '$&0');
  return Object.fromEntries(Object.entries(routes).map(([each, targets]) => [each === key ? flipped : each, targets]));
}

/** Adds a route for the lowest bit that has none to itself. */
export function addRoute(routes: Routes, targets: string[]): Routes {
  const taken = new Set(Object.keys(routes).map(parseRouteKey));
  let mask = 1n;
  while (taken.has(mask)) mask <<= 1n;
  return { ...routes, [keyOf(mask, '0x')]: targets };
}
