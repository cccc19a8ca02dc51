import { MillraceError } from '../model/errors.ts';
import type { TestReport, TestRequest } from '../model/wire.ts';
import { confined } from '../sandbox/confined.ts';
import type { Scope } from '../scope.ts';
import { runTests } from './run-tests.ts';

/** Runs tests with a tenant's library and its share of the sandbox. One run at a time bounds the memory they take. */
export async function runTenantTests(
  scope: Scope,
  network: string,
  request: TestRequest,
  signal?: AbortSignal,
): Promise<TestReport> {
  if (scope.testing) {
    throw new MillraceError('TESTS_RUNNING', "This server is running other tests of the tenant's.", {
      kind: 'full',
      fix: 'Try again when they have ended.',
      retryAfterMs: 1000,
    });
  }
  const { tenant } = scope.store;
  const { nodeTypes, sandbox } = scope.services;
  const context = { nodeTypes, sandbox: confined(sandbox, tenant), tenant: tenant.name, library: tenant.library };
  scope.testing = true;
  try {
    return await runTests({ ...context, network, turn: () => scope.turn() }, request, signal);
  } finally {
    scope.testing = false;
  }
}
