/** Reads a JSON Schema as the alternatives that it allows, with `$ref`, `allOf`, `anyOf` and `oneOf` worked in. */
import { isRecord } from './path.ts';

type Keywords = Readonly<Record<string, unknown>>;

/** A value of one type that fits every one of `parts`. Type `any` is a schema that says nothing of types. */
export interface Shape {
  readonly type: string;
  readonly parts: readonly Keywords[];
  /** The only values allowed, if they are listed. */
  readonly values?: readonly unknown[];
}

const DEEPEST = 200;

export class TooIntricate extends Error {}

/** Bounds the work of one comparison, since `allOf` and `anyOf` multiply. */
export class Effort {
  #left = 200_000;

  spend(steps: number, depth = 0): void {
    this.#left -= steps;
    if (this.#left < 0 || depth > DEEPEST) throw new TooIntricate();
  }
}

export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const own = (holder: unknown, name: string): unknown =>
  typeof holder === 'object' && holder !== null && Object.hasOwn(holder, name) ? (holder as Keywords)[name] : undefined;

/** The same text for equal JSON, whatever the order of its keys. */
export const canonical = (value: unknown): string =>
  JSON.stringify(value, (_, inner) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return Number.isInteger(value) ? 'integer' : typeof value;
}

export const isWithin = (type: string, wider: string): boolean =>
  type === wider || wider === 'any' || (type === 'integer' && wider === 'number');

function ownShapes(schema: Keywords, effort: Effort): Shape[] {
  const named = schema.type === undefined ? ['any'] : [schema.type].flat().map(String);
  const types = schema.nullable === true ? [...named, 'null'] : named;
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (!Array.isArray(values)) return types.map((type) => ({ type, parts: [schema] }));
  effort.spend(values.length);
  return [...new Set(values.map(typeOf))]
    .filter((type) => types.some((wider) => isWithin(type, wider)))
    .map((type) => ({ type, parts: [schema], values: values.filter((value) => typeOf(value) === type) }));
}

function both(left: Shape, right: Shape, effort: Effort): Shape[] {
  effort.spend(1 + left.parts.length + right.parts.length + (left.values?.length ?? 0) + (right.values?.length ?? 0));
  if (!isWithin(left.type, right.type) && !isWithin(right.type, left.type)) return [];
  const allowed = right.values && new Set(right.values.map(canonical));
  const values = left.values?.filter((value) => allowed?.has(canonical(value)) ?? true) ?? right.values;
  const type = isWithin(left.type, right.type) ? left.type : right.type;
  return values?.length === 0 ? [] : [{ type, parts: [...left.parts, ...right.parts], values }];
}

/** What a JSON Pointer such as `#/$defs/item` leads to. Other references are not followed. */
function target(root: unknown, reference: unknown): unknown {
  if (typeof reference !== 'string' || !/^#(\/[^%]*)?$/.test(reference)) return undefined;
  const names = reference.split('/').slice(1);
  return names.reduce((holder, name) => own(holder, name.replaceAll('~1', '/').replaceAll('~0', '~')), root);
}

/** The shapes that fit all of `schemas`, which are parts of `root`. */
export function shapesOf(schemas: readonly unknown[], root: unknown, effort: Effort, depth = 0): Shape[] {
  effort.spend(1, depth);
  const inner = (parts: unknown[]): Shape[] => shapesOf(parts, root, effort, depth + 1);
  let shapes: Shape[] = [{ type: 'any', parts: [] }];
  for (const schema of schemas) {
    if (schema === false) return [];
    if (!isRecord(schema)) continue;
    const demands = [ownShapes(schema, effort)];
    if (schema.$ref || schema.allOf) demands.push(inner([target(root, schema.$ref), ...listIn(schema.allOf)]));
    for (const choices of [schema.anyOf, schema.oneOf])
      if (choices) demands.push(listIn(choices).flatMap((choice) => inner([choice])));
    for (const demand of demands)
      shapes = shapes.flatMap((left) => demand.flatMap((right) => both(left, right, effort)));
  }
  return shapes;
}
