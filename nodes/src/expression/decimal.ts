import { ExactNumber, numberOf } from '../shared/exact-json.ts';
import { EXPRESSION_LIMITS, type Run, Unevaluable } from './run.ts';

export type Numeric = number | ExactNumber;

/** units × 10^-scale, with a scale of zero or more. */
interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;
const QUOTIENT_DIGITS = 34;
const SLOW_STEPS = 20;
/** A double writes back any whole number below this, wherever the point is then put. */
const FIFTEEN_DIGITS = 1e15;
const PARTS = 1e4;

export const isNumeric = (value: unknown): value is Numeric =>
  typeof value === 'number' || value instanceof ExactNumber;

const tooLong = (): Unevaluable =>
  new Unevaluable(
    `a number has more than ${EXPRESSION_LIMITS.digits} digits`,
    'Round it on the way, or pass it on as it is.',
  );

const power = (exponent: number): bigint => 10n ** BigInt(exponent);
const magnitude = (units: bigint): bigint => (units < 0n ? -units : units);

function decimalOf(value: Numeric | string, run?: Run): Decimal {
  const text = String(value);
  if (text.length > EXPRESSION_LIMITS.digits + 2) throw tooLong();
  const [matched, sign, whole = '', fraction = '', exponent = '0'] = NUMBER.exec(text) ?? [];
  if (!matched) throw new Unevaluable('the text does not spell a number', 'Send digits such as 12 or 12.50.');
  const scale = fraction.length - Number(exponent);
  if (Math.abs(scale) > EXPRESSION_LIMITS.digits) throw tooLong();
  run?.spend(SLOW_STEPS + (text.length + Math.abs(scale)) / 2);
  const units = BigInt(sign + whole + fraction);
  return scale < 0 ? { units: units * power(-scale), scale: 0 } : { units, scale };
}

function numericOf({ units, scale }: Decimal): Numeric {
  const digits = String(magnitude(units)).padStart(scale + 1, '0');
  const point = digits.length - scale;
  let end = digits.length;
  while (end > point && digits[end - 1] === '0') end--;
  if (end > EXPRESSION_LIMITS.digits) throw tooLong();
  return numberOf(
    `${units < 0n ? '-' : ''}${digits.slice(0, point)}${end > point ? '.' : ''}${digits.slice(point, end)}`,
  );
}

/** The units of both, at the finer of their scales. */
function aligned(left: Numeric, right: Numeric, run: Run): [bigint, bigint, number] {
  const [one, other] = [decimalOf(left, run), decimalOf(right, run)];
  const scale = Math.max(one.scale, other.scale);
  return [one.units * power(scale - one.scale), other.units * power(scale - other.scale), scale];
}

/** Most numbers are a whole count of ten-thousandths, and need no bigint. NaN for the rest. */
function partsOf(value: Numeric): number {
  if (typeof value !== 'number') return Number.NaN;
  const parts = Math.round(value * PARTS);
  return parts / PARTS === value && Math.abs(parts) < FIFTEEN_DIGITS ? parts : Number.NaN;
}

/** Halves go away from zero. */
function quotient(top: bigint, bottom: bigint): bigint {
  const size = (2n * magnitude(top) + magnitude(bottom)) / (2n * magnitude(bottom));
  return top < 0n === bottom < 0n ? size : -size;
}

function divisor(units: bigint): bigint {
  if (units !== 0n) return units;
  throw new Unevaluable('it divides by zero', 'Test the divisor first, as in n == 0 ? 0 : sum / n.');
}

/** The number that a text or a number spells, in its shortest form. */
export const toNumeric = (value: Numeric | string, run?: Run): Numeric => numericOf(decimalOf(value, run));

export function add(left: Numeric, right: Numeric, run: Run): Numeric {
  const parts = partsOf(left) + partsOf(right);
  if (Math.abs(parts) < FIFTEEN_DIGITS) return parts / PARTS;
  const [one, other, scale] = aligned(left, right, run);
  return numericOf({ units: one + other, scale });
}

export function multiply(left: Numeric, right: Numeric, run: Run): Numeric {
  const parts = partsOf(left) * partsOf(right);
  if (Math.abs(parts) < FIFTEEN_DIGITS) return parts / (PARTS * PARTS) + 0;
  const [one, other] = [decimalOf(left, run), decimalOf(right, run)];
  return numericOf({ units: one.units * other.units, scale: one.scale + other.scale });
}

export const negate = (value: Numeric, run: Run): Numeric => multiply(value, -1, run);

export function divide(left: Numeric, right: Numeric, run: Run): Numeric {
  const [top, bottom] = aligned(left, right, run);
  const scale = QUOTIENT_DIGITS + Math.max(0, String(magnitude(bottom)).length - String(magnitude(top)).length);
  run.spend(SLOW_STEPS);
  return numericOf({ units: quotient(top * power(scale), divisor(bottom)), scale });
}

export function remainder(left: Numeric, right: Numeric, run: Run): Numeric {
  const [top, bottom, scale] = aligned(left, right, run);
  return numericOf({ units: top % divisor(bottom), scale });
}

export function round(value: Numeric, places: number, run: Run): Numeric {
  const { units, scale } = decimalOf(value, run);
  return numericOf(
    scale <= places ? { units, scale } : { units: quotient(units, power(scale - places)), scale: places },
  );
}

export function truncate(value: Numeric | string, run: Run): Numeric {
  const { units, scale } = decimalOf(value, run);
  return numericOf({ units: units / power(scale), scale: 0 });
}

/** Below, at or above zero. */
export function compareNumbers(left: Numeric, right: Numeric, run: Run): number {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  const [one, other] = aligned(left, right, run);
  return one < other ? -1 : Number(one > other);
}
