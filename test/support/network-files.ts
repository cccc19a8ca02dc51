import { afterAll } from 'vitest';
import { loadNetwork } from '../../engine/src/model/index.ts';
import { createSandbox } from '../../engine/src/sandbox/sandbox.ts';
import { nodeTypes } from '../../nodes/src/index.ts';

/** Validation with the built-in node types and a real sandbox, which closes after the file's tests. */
export function validation() {
  const sandbox = createSandbox({ threads: 1 });
  afterAll(() => sandbox.close());
  const context = { nodeTypes, sandbox };
  const load = (text) => loadNetwork(text, context);
  const faultsOf = (text) =>
    load(text).then(
      () => [],
      (error) => error.errors ?? Promise.reject(error),
    );
  return { context, load, faultsOf };
}
