import { canonical, type Effort, own, type Shape } from './schema-shapes.ts';

/** By type: the keywords that bound it from below, and from above. */
const BOUNDS: Readonly<Record<string, readonly [string[], string[]]>> = {
  number: [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ],
  string: [['minLength'], ['maxLength']],
  array: [['minItems'], ['maxItems']],
  object: [['minProperties'], ['maxProperties']],
};

/** By type: the keywords that are only compared for being the same. */
const OPAQUE: Readonly<Record<string, readonly string[]>> = {
  number: ['multipleOf'],
  string: ['pattern', 'format'],
  array: ['uniqueItems', 'contains', 'minContains', 'maxContains', 'unevaluatedItems'],
  object: [
    'patternProperties',
    'propertyNames',
    'dependentRequired',
    'dependentSchemas',
    'dependencies',
    'unevaluatedProperties',
  ],
};
const ALWAYS_OPAQUE = ['not', 'if', 'then', 'else', '$dynamicRef', '$recursiveRef'];

export const valuesOf = ({ parts }: Shape, keyword: string): unknown[] =>
  parts.map((part) => own(part, keyword)).filter((value) => value !== undefined);

/** Whether `sent` keeps to a bound. `sign` is 1 for a lower one and -1 for an upper. */
function keepsTo(sent: Shape, keywords: string[], keyword: string, limit: number, sign: number): boolean {
  const isOpen = (name: string): boolean => name.startsWith('exclusive');
  const clears = (value: unknown, open: boolean): boolean =>
    sign * Number(value) > sign * limit || (value === limit && (open || !isOpen(keyword)));
  if (limit === 0 && /^min[A-Z]/.test(keyword)) return true;
  if (sent.values && sent.type !== 'array' && sent.type !== 'object')
    return sent.values.every((value) => clears(typeof value === 'string' ? [...value].length : value, false));
  return keywords.some((name) => valuesOf(sent, name).some((value) => clears(value, isOpen(name))));
}

/** The constraints of `wanted` that `sent` does not promise, each like `maxLength 10`. */
export function unpromised(sent: Shape, wanted: Shape, effort: Effort): string[] {
  const family = sent.type === 'integer' ? 'number' : sent.type;
  const applying = <Item>(table: Readonly<Record<string, Item>>): Item[] =>
    Object.entries(table).flatMap(([type, item]) => (family === 'any' || family === type ? [item] : []));
  const bounds = applying(BOUNDS).flatMap((sides) =>
    sides.flatMap((keywords, side) =>
      keywords.flatMap((keyword) =>
        valuesOf(wanted, keyword)
          .filter((limit) => !keepsTo(sent, keywords, keyword, Number(limit), side === 0 ? 1 : -1))
          .map((limit) => `${keyword} ${limit}`),
      ),
    ),
  );
  const textOf = (value: unknown): string => {
    const text = canonical(value);
    effort.spend(text.length / 16);
    return text;
  };
  const others = [...applying(OPAQUE).flat(), ...ALWAYS_OPAQUE].flatMap((keyword) => {
    const promised = new Set(valuesOf(sent, keyword).map(textOf));
    return valuesOf(wanted, keyword)
      .filter((value) => !promised.has(textOf(value)) && value !== (keyword === 'uniqueItems' ? false : undefined))
      .map((value) => (typeof value === 'object' ? keyword : `${keyword} ${String(value).slice(0, 80)}`));
  });
  return [...bounds, ...others];
}
