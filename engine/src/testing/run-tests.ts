import { once } from 'node:events';
import { MillraceError } from '../model/errors.ts';
import { TEST_LIMITS } from '../model/test-schema.ts';
import type { TestFailure, TestFile, TestReport, TestRequest, TestResult } from '../model/wire.ts';
import { chooseFrom, quoted } from '../model/words.ts';
import { Deployment } from '../networks/deployment.ts';
import { failureOf } from '../runtime/failures.ts';
import { judge } from './judge.ts';
import { Ledger } from './ledger.ts';
import type { TestContext } from './player.ts';
import { Rehearsal } from './rehearsal.ts';

/** Aborts after `ms`, unless it is cancelled. */
function deadline(ms: number, subject: string): { signal: AbortSignal; cancel(): void } {
  const controller = new AbortController();
  const fix = 'Use less data, or stub the node that is slow.';
  const error = new MillraceError('TEST_TIMED_OUT', `${subject} took more than ${ms / 1000} s.`, { fix });
  const timer = setTimeout(() => controller.abort(error), ms);
  return { signal: controller.signal, cancel: () => clearTimeout(timer) };
}

async function runTest(
  context: TestContext,
  deployment: Deployment,
  [name, test]: [string, TestFile],
  signals: readonly AbortSignal[],
): Promise<TestResult> {
  const limit = deadline(TEST_LIMITS.testMs, 'The test');
  const ledger = new Ledger(AbortSignal.any([...signals, limit.signal]));
  const { signal, logs } = ledger;
  const rehearsal = new Rehearsal(context, deployment, test, ledger);
  let path = 'steps';
  const play = async (): Promise<void> => {
    signal.throwIfAborted();
    for (const [index, step] of test.steps.entries()) {
      path = `steps[${index}]`;
      await rehearsal.take(step);
    }
    path = 'steps';
    await rehearsal.run(Infinity);
  };
  let failures: TestFailure[];
  try {
    await Promise.race([play(), once(signal, 'abort')]);
    signal.throwIfAborted();
    failures = judge(rehearsal, test.expect);
  } catch (error) {
    const { detail, fix } = failureOf(signal.aborted ? signal.reason : error, ledger.now);
    const [stuck] = rehearsal.traffic.stuck();
    const cause = stuck ? ` The edge ${stuck.from} → ${stuck.to} was failing: ${stuck.failure.detail}` : '';
    failures = [{ path, detail: detail + cause, fix }];
  } finally {
    limit.cancel();
    rehearsal.close();
  }
  return { name, passed: failures.length === 0, failures, logs };
}

/** Runs the tests of a valid network, each from nothing. */
export async function runTests(
  context: TestContext,
  { file, only }: TestRequest,
  signal?: AbortSignal,
): Promise<TestReport> {
  const all = Object.entries(file.tests ?? {});
  const chosen = all.filter(([name]) => only === undefined || name === only);
  if (all.length === 0)
    throw new MillraceError('NO_TESTS', 'The network has no tests.', { fix: 'Add a tests section to it.' });
  if (only !== undefined && chosen.length === 0) {
    const fix = chooseFrom(only, Object.keys(file.tests ?? {}));
    throw new MillraceError('NO_SUCH_TEST', `The network has no test called ${quoted(only)}.`, { fix });
  }
  const record = { file, deployedAt: Date.now(), nodes: [] };
  const deployment = new Deployment(context.network, 'test', 0, record, context.nodeTypes);
  const limit = deadline(TEST_LIMITS.allMs, "The network's tests");
  const tests: TestResult[] = [];
  for (const test of chosen)
    tests.push(await runTest(context, deployment, test, signal ? [signal, limit.signal] : [limit.signal]));
  limit.cancel();
  return { passed: tests.every(({ passed }) => passed), tests };
}
