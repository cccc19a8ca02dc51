import { MillraceError } from '@millrace/engine/model';
import { z } from 'zod';
import { type ExactJson, type ExactObject, isObject } from './exact-json.ts';

const PATH = /^(?:[^.[\]]+|\[(?:\d+|"[^"]*")\])(?:\.[^.[\]]+|\[(?:\d+|"[^"]*")\])*$/;
const STEP = /\["([^"]*)"\]|[^.[\]]+/g;
const INDEX = /^(?:0|[1-9]\d*)$/;
const LONGEST = 1000;

export const PATH_FIX = 'Write one like total, items[0].sku or labels["app.name"].';

export const isPath = (text: string): boolean => text.length <= LONGEST && PATH.test(text);

/** A setting that names a field of a JSON body. */
export const fieldPath = z
  .string()
  .max(LONGEST)
  .refine((text) => PATH.test(text), { error: 'This is not a path to a field.', params: { fix: PATH_FIX } });

/** The steps of a path. Work them out once, not for each message. */
export const keysOf = (path: string): string[] => [...path.matchAll(STEP)].map(([step, inQuotes]) => inQuotes ?? step);

/** The path that has these steps. */
export const pathOf = (keys: readonly string[]): string =>
  keys
    .map((key, index) => {
      if (INDEX.test(key)) return `[${key}]`;
      if (!/^[^.[\]]+$/.test(key)) return `["${key}"]`;
      return index === 0 ? key : `.${key}`;
    })
    .join('');

function childOf(parent: ExactJson | undefined, key: string): ExactJson | undefined {
  if (Array.isArray(parent)) return INDEX.test(key) ? parent[Number(key)] : undefined;
  return isObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
}

/** Follows the body's own fields only. Gives undefined if there is nothing there. */
export function readPath(root: ExactJson | undefined, keys: readonly string[]): ExactJson | undefined {
  let value = root;
  for (const key of keys) value = childOf(value, key);
  return value;
}

/** Sets a field of any name. Plain assignment would take `__proto__` for the prototype. */
export function setField(object: ExactObject, key: string, value: ExactJson): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

function blocked(keys: readonly string[], depth: number, parent: ExactJson): MillraceError {
  const place = depth === 0 ? 'the body' : pathOf(keys.slice(0, depth));
  const cause = Array.isArray(parent) ? `is a list of ${parent.length}` : 'is not an object';
  return new MillraceError('PATH_BLOCKED', `${pathOf(keys)} cannot be set, because ${place} ${cause}.`, {
    fix: 'Set another path, or replace the whole of that field.',
  });
}

/** Changes `root`, making objects where the way is missing or null. A list can grow by one item, at its end. */
export function setPath(root: ExactJson, keys: readonly string[], value: ExactJson): void {
  let parent = root;
  for (const [depth, key] of keys.entries()) {
    const child = depth === keys.length - 1 ? value : (childOf(parent, key) ?? {});
    if (isObject(parent)) setField(parent, key, child);
    else if (Array.isArray(parent) && INDEX.test(key) && Number(key) <= parent.length) parent[Number(key)] = child;
    else throw blocked(keys, depth, parent);
    parent = child;
  }
}

/** Changes `root`, if the field is there. The later items of a list move up. */
export function removePath(root: ExactJson, keys: readonly string[]): void {
  const parent = readPath(root, keys.slice(0, -1));
  const key = keys.at(-1) ?? '';
  if (isObject(parent)) delete parent[key];
  else if (Array.isArray(parent) && INDEX.test(key)) parent.splice(Number(key), 1);
}
