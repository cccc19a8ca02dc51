import { type ExactJson, ExactNumber, type ExactObject, isObject } from '../shared/exact-json.ts';
import { setField } from '../shared/paths.ts';
import { compareNumbers, isNumeric, type Numeric } from './decimal.ts';
import { type Run, Unevaluable, type Value } from './run.ts';

const DEEPEST = 1000;
const FIELD_STEPS = 8;

export function kindOf(value: Value): string {
  if (value === undefined) return 'an absent value';
  if (value === null) return 'null';
  if (isNumeric(value)) return 'a number';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'an object';
  return typeof value === 'string' ? 'text' : 'a boolean';
}

export const wrongKind = (wanted: string, value: Value): Unevaluable =>
  new Unevaluable(
    `it needs ${wanted}, and found ${kindOf(value)}`,
    'Convert the value with string(), double() or int(), or give an absent one a default with orValue().',
  );

const expecting =
  <Kind extends ExactJson>(wanted: string, holds: (value: Value) => boolean) =>
  (value: Value): Kind => {
    if (holds(value)) return value as Kind;
    throw wrongKind(wanted, value);
  };

export const asNumber = expecting<Numeric>('a number', isNumeric);
export const asText = expecting<string>('text', (value) => typeof value === 'string');
export const asBoolean = expecting<boolean>('true or false', (value) => typeof value === 'boolean');
export const asList = expecting<ExactJson[]>('a list', Array.isArray);
export const present = expecting<ExactJson>('a value', (value) => value !== undefined);

export function asIndex(value: Value): number {
  const index = value instanceof ExactNumber && value.digits.length < 20 ? Number(value.digits) : value;
  if (typeof index === 'number' && Number.isInteger(index) && index >= 0) return index;
  throw wrongKind('a whole number from 0', value);
}

export function fieldsOf(object: ExactObject, run: Run): string[] {
  const keys = Object.keys(object);
  run.spend(keys.length * FIELD_STEPS);
  return keys;
}

/** Undefined if there is no such field or item. */
export function member(parent: Value, key: Value): Value {
  if (Array.isArray(parent)) return typeof key === 'string' ? undefined : parent[asIndex(key)];
  if (!isObject(parent)) return undefined;
  const name = asText(key);
  return Object.hasOwn(parent, name) ? parent[name] : undefined;
}

function deeper(depth: number): number {
  if (depth < DEEPEST) return depth + 1;
  throw new Unevaluable(`a value is nested more than ${DEEPEST} levels deep`, 'Send flatter JSON.');
}

export function equal(left: Value, right: Value, run: Run, depth = 0): boolean {
  run.spend(1);
  if (isNumeric(left) && isNumeric(right)) return compareNumbers(left, right, run) === 0;
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, at) => equal(item, right[at], run, deeper(depth)));
  }
  if (isObject(left) && isObject(right)) {
    const keys = fieldsOf(left, run);
    const same = (key: string): boolean => equal(left[key], member(right, key), run, deeper(depth));
    return keys.length === fieldsOf(right, run).length && keys.every(same);
  }
  if (typeof left === 'string') run.spendOnText(left.length);
  return left === right;
}

/** Below, at or above zero. */
export function order(left: Value, right: Value, run: Run): number {
  if (typeof left !== 'string' || typeof right !== 'string')
    return compareNumbers(asNumber(left), asNumber(right), run);
  run.spendOnText(left.length + right.length);
  return left < right ? -1 : Number(left > right);
}

/** A value that shares nothing with the body. It is paid for in full, which bounds the JSON that it becomes. */
export function copyOf(value: ExactJson, run: Run, depth = 0): ExactJson {
  run.spend(typeof value === 'object' ? FIELD_STEPS : 1);
  if (typeof value === 'string' || value instanceof ExactNumber) run.spendOnText(String(value).length);
  if (Array.isArray(value)) return value.map((item) => copyOf(item, run, deeper(depth)));
  if (!isObject(value)) return value;
  const copy: ExactObject = {};
  for (const key of fieldsOf(value, run)) {
    run.spendOnText(key.length);
    setField(copy, key, copyOf(value[key] as ExactJson, run, deeper(depth)));
  }
  return copy;
}
