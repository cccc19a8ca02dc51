/** Routes are filed under this many of their lowest bits, which bounds the index however wide a key is. */
const INDEXED_BITS = 12;

interface Route {
  readonly mask: bigint;
  readonly targets: readonly string[];
}

/** The routes whose lowest bits are those on the way here. */
interface Branch {
  readonly routes: Route[];
  readonly next: Map<number, Branch>;
}

/** The bits that a route's key asks for, or undefined if it is not `0x…`, `0b…` or decimal. */
export const parseRouteKey = (key: string): bigint | undefined =>
  /^(?:0x[\da-f]+|0b[01]+|\d+)$/i.test(key) ? BigInt(key) : undefined;

/** The positions of the bits that are set, lowest first. */
export function bitsOf(bitmap: bigint): number[] {
  const hex = bitmap.toString(16);
  const bits: number[] = [];
  for (let index = hex.length - 1, first = 0; index >= 0; index--, first += 4) {
    if (hex[index] === '0') continue;
    const digit = Number.parseInt(hex.charAt(index), 16);
    for (let bit = 0; bit < 4; bit++) if (digit & (1 << bit)) bits.push(first + bit);
  }
  return bits;
}

/**
 * Gives a bitmap's targets, each once: those of every route whose bits are all set, or `otherwise` if no route matches.
 * Its cost follows the bits that are set, not the number of routes. A key that cannot be read matches nothing.
 */
export function routeTable(
  routes: Readonly<Record<string, readonly string[]>>,
  otherwise: readonly string[] = [],
): (bitmap: bigint) => string[] {
  const root: Branch = { routes: [], next: new Map() };
  let usedBits = 0n;
  for (const [key, targets] of Object.entries(routes)) {
    const mask = parseRouteKey(key);
    if (mask === undefined) continue;
    usedBits |= mask;
    let branch = root;
    for (const bit of bitsOf(mask).slice(0, INDEXED_BITS)) {
      const next = branch.next.get(bit) ?? { routes: [], next: new Map() };
      branch.next.set(bit, next);
      branch = next;
    }
    branch.routes.push({ mask, targets });
  }

  return (bitmap) => {
    const bits = new Set(bitsOf(bitmap & usedBits));
    const found = new Set<string>();
    let matched = false;
    const reached = [root];
    for (const { routes: candidates, next } of reached) {
      for (const { mask, targets } of candidates) {
        if ((bitmap & mask) !== mask) continue;
        matched = true;
        for (const target of targets) found.add(target);
      }
      for (const bit of next.size < bits.size ? next.keys() : bits) {
        const branch = next.get(bit);
        if (branch && bits.has(bit)) reached.push(branch);
      }
    }
    return [...(matched ? found : new Set(otherwise))];
  };
}
