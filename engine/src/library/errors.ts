import { MillraceError, Outage } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { Violation } from '../model/schema-check.ts';
import { quoted } from '../model/words.ts';

export function mismatch(type: string, { path, detail }: Violation): MillraceError {
  const fix = `Correct the body, or the schema of ${quoted(type)}.`;
  return new MillraceError('TYPE_MISMATCH', `The message does not fit the type ${quoted(type)}: ${path} ${detail}.`, {
    fix,
    errors: [{ path, detail: `It ${detail}.`, fix }],
  });
}

export function auditorFailed(type: string, error: Error): Error {
  if (error instanceof Outage) return error;
  const line = error instanceof MillraceError && error.line ? ` at line ${error.line}` : '';
  return new MillraceError('AUDITOR_FAILED', `The auditor of ${quoted(type)} failed${line}: ${error.message}`, {
    fix: 'Correct the body, or have the auditor return null for a body that it cannot read.',
  });
}

export const notAttributes = (): Error =>
  new Error('It must return null, or one object of text, numbers, booleans and nulls.');

export const tooManyAttributes = (): Error =>
  new Error(`The message's attributes would be over the limit of ${LIMITS.attributeBytes} bytes.`);

export function onlyReads(): never {
  throw new MillraceError('NOT_IN_AN_AUDITOR', 'An auditor can only read its message.', {
    fix: 'Use the table, secrets and fetch in a Processor.',
  });
}

export const tooSlowToCheck = (type: string, limitMs: number): MillraceError =>
  new MillraceError('CHECK_TOO_SLOW', `Checking these messages as ${quoted(type)} took over ${limitMs / 1000} s.`, {
    kind: 'too-large',
    fix: 'Send fewer at a time.',
  });

/** The refusal of a whole request for its message number `index`, which is under `field`. */
export function inBatch(error: Error, field: string, index: number): Error {
  if (error instanceof Outage || !(error instanceof MillraceError)) return error;
  const { code, message, fix, kind, errors = [{ path: 'body', detail: message, fix }] } = error;
  return new MillraceError(code, `Nothing was sent, because of ${field}[${index}]. ${message}`, {
    kind,
    fix,
    errors: errors.map((problem) => ({ ...problem, path: `${field}[${index}].${problem.path}` })),
  });
}
