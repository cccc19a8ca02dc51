import type { BinaryOperator } from '@marcbachmann/cel-js';
import { type ExactJson, isObject, textOf } from '../shared/exact-json.ts';
import { add, divide, multiply, type Numeric, negate, remainder, round, toNumeric, truncate } from './decimal.ts';
import type { Run, Value } from './run.ts';
import {
  asIndex,
  asList,
  asNumber,
  asText,
  copyOf,
  equal,
  fieldsOf,
  member,
  order,
  present,
  wrongKind,
} from './values.ts';

type Operator = (left: Value, right: Value, run: Run) => Value;

const numeric =
  (operate: (left: Numeric, right: Numeric, run: Run) => Numeric): Operator =>
  (left, right, run) =>
    operate(asNumber(left), asNumber(right), run);

function plus(left: Value, right: Value, run: Run): Value {
  if (typeof left === 'string') {
    run.spendOnText(left.length + asText(right).length);
    return left + right;
  }
  if (!Array.isArray(left)) return add(asNumber(left), asNumber(right), run);
  run.spend(left.length + asList(right).length);
  return left.concat(asList(right));
}

export const OPERATORS: Readonly<Record<BinaryOperator, Operator>> = {
  '+': plus,
  '-': numeric((left, right, run) => add(left, negate(right, run), run)),
  '*': numeric(multiply),
  '/': numeric(divide),
  '%': numeric(remainder),
  '==': (left, right, run) => equal(left, right, run),
  '!=': (left, right, run) => !equal(left, right, run),
  '<': (left, right, run) => order(left, right, run) < 0,
  '<=': (left, right, run) => order(left, right, run) <= 0,
  '>': (left, right, run) => order(left, right, run) > 0,
  '>=': (left, right, run) => order(left, right, run) >= 0,
  in: (left, right, run) =>
    isObject(right)
      ? member(right, text(left, run)) !== undefined
      : asList(right).some((item) => equal(left, item, run)),
};

/** Text that is about to be read from end to end. */
function text(value: Value, run: Run): string {
  run.spendOnText(asText(value).length);
  return value as string;
}

/** At worst, a search compares all of what it looks for at every place. */
function searched(value: Value, sought: Value, run: Run): string {
  run.spendOnText(asText(value).length * Math.ceil((asText(sought).length + 1) / 8));
  return value as string;
}

function characters(value: Value, run: Run): string[] {
  run.spend(asText(value).length / 2);
  return [...(value as string)];
}

function split(run: Run, value: Value, separator: Value): string[] {
  if (separator === '') return characters(value, run);
  run.spend(asText(value).length / 4);
  return searched(value, separator, run).split(separator as string);
}

function join(run: Run, list: Value, separator: Value = ''): string {
  const parts = items(list, run).map((item) => text(item, run));
  run.spendOnText(parts.length * asText(separator).length);
  return parts.join(separator as string);
}

function items(value: Value, run: Run): ExactJson[] {
  run.spend(asList(value).length);
  return value as ExactJson[];
}

function size(run: Run, value: Value): number {
  if (typeof value === 'string') return characters(value, run).length;
  return (isObject(value) ? fieldsOf(value, run) : asList(value)).length;
}

function extreme(run: Run, list: Value, sign: number): Value {
  const [first, ...others] = items(list, run);
  if (first === undefined) throw wrongKind('a list with an item', first);
  return others.reduce((best, item) => (order(item, best, run) * sign > 0 ? item : best), first);
}

function recased(value: Value, run: Run, letters: RegExp, change: (found: string) => string): string {
  run.spend(asText(value).length);
  return (value as string).replace(letters, change);
}

const spelled = (value: Value, run: Run): Numeric | string =>
  typeof value === 'string' ? text(value, run).trim() : asNumber(value);

/** The fewest and the most arguments, counting the receiver: `size(x)` and `x.size()` are the same call. */
type Builtin = readonly [
  least: number,
  most: number,
  call: (run: Run, first: Value, second: Value, third: Value) => Value,
];

export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    size: [1, 1, size],
    string: [1, 1, (run, value) => textOf(copyOf(present(value), run))],
    double: [1, 1, (run, value) => toNumeric(spelled(value, run), run)],
    int: [1, 1, (run, value) => truncate(spelled(value, run), run)],
    round: [1, 2, (run, value, places = 0) => round(asNumber(value), asIndex(places), run)],
    sum: [1, 1, (run, list) => items(list, run).reduce<Numeric>((sum, item) => add(sum, asNumber(item), run), 0)],
    min: [1, 1, (run, list) => extreme(run, list, -1)],
    max: [1, 1, (run, list) => extreme(run, list, 1)],
    contains: [2, 2, (run, value, part) => searched(value, part, run).includes(part as string)],
    startsWith: [2, 2, (run, value, part) => asText(value).startsWith(text(part, run))],
    endsWith: [2, 2, (run, value, part) => asText(value).endsWith(text(part, run))],
    lowerAscii: [1, 1, (run, value) => recased(value, run, /[A-Z]+/g, (found) => found.toLowerCase())],
    upperAscii: [1, 1, (run, value) => recased(value, run, /[a-z]+/g, (found) => found.toUpperCase())],
    trim: [1, 1, (run, value) => text(value, run).trim()],
    substring: [
      2,
      3,
      (run, value, start, end) =>
        characters(value, run)
          .slice(asIndex(start), end === undefined ? end : asIndex(end))
          .join(''),
    ],
    replace: [3, 3, (run, value, old, fresh) => join(run, split(run, value, old), present(fresh))],
    split: [2, 2, split],
    join: [1, 2, join],
    hasValue: [1, 1, (_, value) => value !== undefined],
    orValue: [2, 2, (_, value, fallback) => (value === undefined ? fallback : value)],
  }),
);
