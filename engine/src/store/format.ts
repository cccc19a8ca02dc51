import { MillraceError } from '../model/errors.ts';

/** The version of everything that the engine stores. */
export const FORMAT = 1;

export function checkFormat(format: unknown, what: string): void {
  if (format === FORMAT) return;
  throw new MillraceError('UNKNOWN_FORMAT', `${what} is stored in format ${format}; this server reads ${FORMAT}.`, {
    kind: 'unavailable',
    fix: 'Upgrade this server to the Millrace that wrote it.',
  });
}

/** The value of a stored `[format, value]` pair. */
export function versioned<Value>([format, value]: [unknown, Value], what: string): Value {
  checkFormat(format, what);
  return value;
}
