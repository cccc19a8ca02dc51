import { stringify } from 'yaml';
import { childPath, isRecord, valueAt } from '../model/path.ts';

const SHOWN_VALUES = 2000;
const SHOWN_TEXT = 4000;
const SHOWN_CHARACTERS = 16_000;
const SHOWN_DEPTH = 32;

/** `actual` with its fields in the order of `expected`. If `partial`, maps at any depth keep only those fields. */
export function aligned(expected: unknown, actual: unknown, partial: boolean): unknown {
  if (Array.isArray(expected) && Array.isArray(actual))
    return actual.map((item, index) => aligned(expected[index], item, partial));
  if (!isRecord(expected) || !isRecord(actual)) return actual;
  const keys = new Set([...Object.keys(expected), ...(partial ? [] : Object.keys(actual))]);
  return Object.fromEntries(
    [...keys]
      .filter((key) => Object.hasOwn(actual, key))
      .map((key) => [key, aligned(valueAt(expected, [key]), actual[key], partial)]),
  );
}

/** The path of the first place where two JSON values differ. It goes no deeper than `expected`. */
export function firstDifference(expected: unknown, actual: unknown, path = ''): string | undefined {
  const areLists = Array.isArray(expected) && Array.isArray(actual);
  if (!areLists && !(isRecord(expected) && isRecord(actual))) return expected === actual ? undefined : path;
  for (const key of new Set([...Object.keys(expected as object), ...Object.keys(actual as object)])) {
    const at = childPath(path, areLists ? Number(key) : key);
    const found = firstDifference(valueAt(expected, [key]), valueAt(actual, [key]), at);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** YAML of a bounded size, with an ellipsis wherever something is left out. */
export function shown(whole: unknown): string {
  let values = SHOWN_VALUES;
  let characters = SHOWN_CHARACTERS;
  const clipped = (text: string): string => {
    characters -= Math.min(text.length, SHOWN_TEXT);
    return text.length > SHOWN_TEXT ? `${text.slice(0, SHOWN_TEXT).toWellFormed()}…` : text;
  };
  const shorten = (value: unknown, depth: number): unknown => {
    if (typeof value === 'string') return clipped(value);
    if (typeof value !== 'object' || value === null) return value;
    if (depth > SHOWN_DEPTH) return '…';
    const entries: [string, unknown][] = [];
    for (const key of Object.keys(value)) {
      const isSpent = --values < 0 || characters < 0;
      entries.push(isSpent ? ['…', '…'] : [clipped(key), shorten(valueAt(value, [key]), depth + 1)]);
      if (isSpent) break;
    }
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  };
  return stringify(shorten(whole, 0), { lineWidth: 0, doubleQuotedAsJSON: true, aliasDuplicateObjects: false });
}
