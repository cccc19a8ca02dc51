import type * as wire from '@millrace/engine/wire';
import { z } from 'zod';
import { trialRequest } from './requests.ts';
import { failure } from './responses.ts';

export const connectionTestRequest = trialRequest.pick({ file: true, node: true });

export const connectionTest: z.ZodType<wire.ConnectionTest> = z.union([
  z.object({ ok: z.literal(true), detail: z.string().describe('What was found.') }),
  z.object({ ok: z.literal(false), failure }),
]);

export const testRequest = z.strictObject({
  file: trialRequest.shape.file.meta({ type: 'object', description: 'A valid network, deployed or not.' }),
  only: z.string().optional().describe('The name of the one test to run.'),
});

const testFailure = z.object({
  path: z.string().describe('Within the test, such as expect.received.review.'),
  detail: z.string(),
  fix: z.string().optional(),
  expected: z.string().optional().describe('YAML, to be compared line by line with `actual`.'),
  actual: z.string().optional(),
});

export const testReport: z.ZodType<wire.TestReport> = z.object({
  passed: z.boolean(),
  tests: z.array(
    z.object({
      name: z.string(),
      passed: z.boolean(),
      failures: z.array(testFailure),
      logs: z.array(
        z.object({ node: z.string(), level: z.enum(['debug', 'info', 'warn', 'error']), text: z.string() }),
      ),
    }),
  ),
});
