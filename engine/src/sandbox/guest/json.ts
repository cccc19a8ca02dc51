const { parse, rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };

/** Matches all JSON that holds a number which a double might round, and little else. */
export const LONG_NUMBER = /(?:^|[:,[\s])-?(?:\d[\d.]{15}|[\d.]+[eE][+-]?\d{3})/;

const LONGEST_BIGINT = 1000;

/** Computes as the nearest double, and is written with all its digits. */
class LongDecimal extends Number {
  readonly #source: string;

  constructor(source: string) {
    super(source);
    this.#source = source;
  }

  override toString(): string {
    return this.#source;
  }

  toJSON(): unknown {
    return rawJSON(this.#source);
  }
}

const significantDigits = (text: string): string => /[1-9](?:\d*[1-9])?/.exec(text.replace(/e.*|\./gi, ''))?.[0] ?? '';

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source;
  if (typeof value !== 'number' || source === undefined) return value;
  if (source.length <= LONGEST_BIGINT && /^-?\d+$/.test(source)) {
    return Number.isSafeInteger(value) ? value : BigInt(source);
  }
  return significantDigits(source) === significantDigits(String(value)) ? value : new LongDecimal(source);
}

/** `JSON.parse`, without rounding. The reviver is slow, so it runs only where it may be needed. */
export function parseExactly(text: string, hasLongNumber: boolean = LONG_NUMBER.test(text)): unknown {
  return parse(text[0] === '\uFEFF' ? text.slice(1) : text, hasLongNumber ? keepDigits : undefined);
}

export function letJsonWriteBigInts(): void {
  Object.defineProperty(BigInt.prototype, 'toJSON', {
    configurable: true,
    writable: true,
    value(this: bigint): unknown {
      return rawJSON(String(this));
    },
  });
}

function restoreDecimals(original: unknown, copy: unknown, seen: Set<unknown>): unknown {
  if (original instanceof LongDecimal) return original;
  if (typeof original !== 'object' || typeof copy !== 'object' || !original || !copy || seen.has(copy)) return copy;
  seen.add(copy);
  for (const [key, value] of ArrayBuffer.isView(original) ? [] : Object.entries(original)) {
    if (typeof value === 'object') Reflect.set(copy, key, restoreDecimals(value, Reflect.get(copy, key), seen));
  }
  return copy;
}

/** By itself, `structuredClone` would turn a long decimal into `{}`. */
export function letClonesKeepDigits(): void {
  const clone = structuredClone;
  Object.assign(globalThis, {
    structuredClone: (value: unknown): unknown => restoreDecimals(value, clone(value), new Set()),
  });
}
