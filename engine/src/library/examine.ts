import { MillraceError, Outage } from '../model/errors.ts';
import type { Problem } from '../model/wire.ts';
import type { BodyCheck, MessageTypeDefinition } from '../model/wire-library.ts';
import type { Scope } from '../scope.ts';
import { newInspector, unsent } from './inspectors.ts';

function problemsIn(path: string, error: Error | undefined): Problem[] {
  if (!error) return [];
  if (error instanceof Outage || !(error instanceof MillraceError)) throw error;
  return [...(error.errors ?? [{ path, detail: error.message, fix: error.fix, codeLine: error.line }])];
}

/** The faults of a type's schema and auditor. With none, what they make of `body`, as if the type were enforced. */
export async function examineType(
  scope: Scope,
  type: string,
  definition: MessageTypeDefinition,
  body?: string,
): Promise<BodyCheck> {
  const inspector = newInspector(scope, type, { ...definition, enforce: true });
  try {
    const { schema, auditor } = await inspector.loadErrors();
    const errors = [...problemsIn('schema', schema), ...problemsIn('auditor', auditor)];
    if (errors.length > 0 || body === undefined) return { errors, attributes: {} };
    const { results, error } = await inspector.inspect([unsent(type, '', { body })]);
    return { errors: problemsIn('body', error), attributes: results[0] ?? {} };
  } finally {
    inspector.close();
  }
}
