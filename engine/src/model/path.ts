import { quoted } from './words.ts';

export type Path = readonly PropertyKey[];

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Extends a path as a `Problem` writes it: `edges[2].to`, or `nodes["a.b"]` where a key is not one plain word. */
export const childPath = (parent: string, key: PropertyKey): string => {
  if (typeof key === 'number') return `${parent}[${key}]`;
  const text = String(key);
  if (!/^[\w-]{1,256}$/.test(text)) return `${parent}[${quoted(text)}]`;
  return parent === '' ? text : `${parent}.${text}`;
};

export const pathText = (path: Path): string => path.reduce(childPath, '');

/** What lies at `path`, never looking at a prototype. */
export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce(
    (value: unknown, key: PropertyKey) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined,
    root,
  );
