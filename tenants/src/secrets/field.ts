import { isRecord, MillraceError, quoted } from '@millrace/engine';
import type { Secret } from './provider.ts';

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function fieldsOf(secret: Secret): unknown {
  try {
    return typeof secret === 'string' ? JSON.parse(secret) : secret;
  } catch {
    // The parser's error quotes the text.
    return undefined;
  }
}

/** The text of a secret, or of one field of it. An error tells nothing of what the secret holds. */
export function fieldOf(secret: Secret, field: string | undefined, name: string): string {
  if (field === undefined) return textOf(secret);
  const fields = fieldsOf(secret);
  if (isRecord(fields) && Object.hasOwn(fields, field)) return textOf(fields[field]);
  throw new MillraceError('SECRET_NOT_FOUND', `The secret ${quoted(name)} has no field ${quoted(field)}.`, {
    kind: 'not-found',
    fix: isRecord(fields) ? 'Correct the name after "#".' : 'It is not a JSON object, so leave out the "#" part.',
  });
}
