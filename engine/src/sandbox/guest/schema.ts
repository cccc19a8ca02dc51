/** Goes in front of the code that Ajv writes for a schema, which calls on it. */

interface Failure {
  keyword: string;
  instancePath: string;
  message: string;
  params: Record<string, unknown>;
}

type Validate = ((value: unknown) => boolean) & { errors: Failure[] };
type Key = string | number;

const LONGEST_DETAIL = 300;
const DEEPEST_PATH = 32;
const CHOICES = ['anyOf', 'oneOf', 'contains', 'propertyNames'];

export function equal(left: unknown, right: unknown): boolean {
  if (typeof left !== 'object' || typeof right !== 'object' || !left || !right) return left === right;
  const keys = Object.keys(left);
  if (Array.isArray(left) !== Array.isArray(right) || keys.length !== Object.keys(right).length) return false;
  return keys.every((key) => Object.hasOwn(right, key) && equal(Reflect.get(left, key), Reflect.get(right, key)));
}

export const characters = (text: string): number =>
  text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);

/** Allows for the rounding of decimals: 19.99 / 0.01 is 1998.9999999999998. */
export function isMultiple(value: number, step: number): boolean {
  if (Number.isInteger(step)) return value % step === 0;
  const quotient = value / step;
  return Math.abs(quotient - Math.round(quotient)) <= Math.abs(quotient) * 2 * Number.EPSILON;
}

function keysOf(pointer: string, root: unknown): Key[] {
  let value = root;
  return pointer
    .split('/')
    .slice(1, DEEPEST_PATH)
    .map((part) => {
      const key = Array.isArray(value) ? Number(part) : part.replaceAll('~1', '/').replaceAll('~0', '~');
      value = Object(value)[key];
      return key;
    });
}

function describe({ message, params }: Failure): { key?: unknown; detail: string } {
  const stray = params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName;
  if (stray !== undefined) return { key: stray, detail: 'is not allowed' };
  if ('missingProperty' in params) return { key: params.missingProperty, detail: 'is required' };
  if ('allowedValues' in params) return { detail: `must be one of ${JSON.stringify(params.allowedValues)}` };
  if ('allowedValue' in params) return { detail: `must be ${JSON.stringify(params.allowedValue)}` };
  return { detail: message === 'boolean schema is false' ? 'is not allowed' : message.replace('NOT', 'not') };
}

/** A failure inside a choice, such as one branch of an anyOf, says little: another branch may have been meant. */
function firstFailure(failures: Failure[]): Failure {
  const first = failures[0] as Failure;
  const isAround = ({ keyword, instancePath }: Failure): boolean =>
    CHOICES.includes(keyword) && `${first.instancePath}/`.startsWith(`${instancePath}/`);
  return failures.findLast(isAround) ?? first;
}

export function violationOf(validate: Validate, body: string): { keys: unknown[]; detail: string } | null {
  let value: unknown;
  try {
    value = JSON.parse(body.charCodeAt(0) === 0xfeff ? body.slice(1) : body);
  } catch (error) {
    if (error instanceof SyntaxError) return { keys: [], detail: 'must be JSON' };
    throw error;
  }
  if (validate(value)) return null;
  const failure = firstFailure(validate.errors);
  const { key, detail } = describe(failure);
  const keys = keysOf(failure.instancePath, value);
  return { keys: key === undefined ? keys : [...keys, key], detail: detail.slice(0, LONGEST_DETAIL) };
}
