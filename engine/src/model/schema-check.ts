import { MillraceError, Outage } from './errors.ts';
import type { Batch, BatchResult, Sandbox } from './node-type.ts';
import { childPath } from './path.ts';
import type { JsonSchema } from './wire-library.ts';

/** How long one body may take. */
export const SCHEMA_TIMEOUT_MS = 5000;

/** The first place where a body does not fit. `path` reads like `body.items[0].qty`, and `detail` like `must be >= 1`. */
export interface Violation {
  readonly path: string;
  readonly detail: string;
}

export interface SchemaChecker {
  /** Undefined for a body that fits. `error` is for one that could not be checked. It uses only the tool `read`. */
  violations(batch: Batch): Promise<BatchResult<Violation | undefined>>;
  close(): void;
}

const UNCHECKED: Readonly<Record<string, { code: string; detail: string; fix: string }>> = {
  FUNCTION_TIMED_OUT: {
    code: 'SCHEMA_TIMED_OUT',
    detail: `Checking the body against the schema took over ${SCHEMA_TIMEOUT_MS} ms.`,
    fix: 'Split a large body. Or look for a pattern such as (a+)+, with one repeat inside another, or uniqueItems on a long array.',
  },
  BODY_TOO_LARGE: {
    code: 'BODY_TOO_LARGE',
    detail: 'The body is too large to be read whole, and so to be checked against a schema.',
    fix: 'Send it under a type that is not enforced, split it, and check the parts.',
  },
};

function explained(error: Error): Error {
  if (error instanceof Outage || !(error instanceof MillraceError) || error.code === 'CODE_INVALID') return error;
  const { code, detail, fix } = UNCHECKED[error.code] ?? {
    code: 'SCHEMA_FAILED',
    detail: `The body could not be checked against the schema. ${error.message}`,
    fix: 'Look for a very large or deeply nested body, or a $ref that leads back to itself.',
  };
  return new MillraceError(code, detail, { fix, kind: code === 'BODY_TOO_LARGE' ? 'too-large' : 'invalid' });
}

/**
 * Checks bodies against a schema in the sandbox, under the same limits and fair shares as the tenant's functions.
 * An empty batch gives an error if the schema itself is unusable.
 */
export function loadSchema(sandbox: Sandbox, tenant: string, schema: JsonSchema): SchemaChecker {
  const loaded = sandbox.load({
    tenant,
    network: '',
    node: '',
    userConfig: {},
    language: 'json-schema',
    code: JSON.stringify(schema),
    timeoutMs: SCHEMA_TIMEOUT_MS,
  });
  return {
    async violations(batch) {
      const { results, error } = await loaded.outputs(batch);
      const violations = results.map(([output]) => {
        if (!output) return undefined;
        const { keys, detail }: { keys: (string | number)[]; detail: string } = JSON.parse(output.body as string);
        return { path: keys.reduce<string>(childPath, 'body'), detail };
      });
      return { results: violations, error: error && explained(error) };
    },
    close: () => loaded.close(),
  };
}
