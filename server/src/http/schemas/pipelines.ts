import type * as wire from '@millrace/engine/wire';
import { hubSchemas } from '@millrace/telemetry';
import { z } from 'zod';
import { pageQuery } from './requests.ts';
import { failure, logEntry } from './responses.ts';

const time = z.iso.datetime();
const end = z.string().max(32);

export const pipelineRunQuery = pageQuery.extend({ state: hubSchemas.runState.optional() }).strict();

export const backfillRequest = z.strictObject({
  from: end.describe('The first partition: 2026-03, 2026-03-31, 2026-03-31T23, or a whole number.'),
  to: end.describe('The last, written alike.'),
});

export const backfill: z.ZodType<wire.Backfill> = z.object({
  runs: z.array(z.object({ id: z.string(), partition: z.string() })),
});

const counts = { passed: z.int(), failed: z.int() };

const step: z.ZodType<wire.RunStep> = z.object({
  name: z.string(),
  type: z.string(),
  dependsOn: z.array(z.string()),
  state: z.enum(['pending', 'running', 'retrying', 'waiting', 'completed', 'failed', 'skipped']),
  attempts: z.int().describe('How often it was started, across retries, crashes and resumes.'),
  startedAt: time.optional(),
  endedAt: time.optional(),
  durationMs: z.int(),
  received: z.int(),
  sent: z.int(),
  retryAt: time.optional(),
  error: failure.optional(),
  checks: z.array(
    z.object({
      when: z.enum(['before', 'after']),
      ok: z.boolean(),
      total: z.int(),
      ...counts,
      score: z.number(),
      rules: z.array(z.object({ name: z.string(), ...counts })),
    }),
  ),
  logs: z.array(logEntry).optional().describe('Left out of a list of runs.'),
});

export const pipelineRun: z.ZodType<wire.PipelineRun> = z.object({
  id: z.string(),
  key: hubSchemas.runKey.required(),
  network: z.string(),
  state: hubSchemas.runState,
  version: z.int(),
  trackingId: z.string(),
  createdAt: time,
  startedAt: time.optional(),
  endedAt: time.optional(),
  steps: z.array(step),
  error: failure.optional(),
  failedStep: z.string().optional(),
  changedSteps: z.array(z.string()),
  options: z.array(z.enum(['pause', 'resume', 'resume-unchanged', 'restart', 'cancel'])),
});
