import { isRecord } from '@millrace/engine';
import type * as wire from '@millrace/engine/wire';
import { z } from 'zod';
import { HUB_LIMITS } from '../limits.ts';
import { count, name, score, text, timestamp } from './fields.ts';

export const runState = z.enum(['PENDING', 'RUNNING', 'PAUSED', 'RETRYING', 'COMPLETED', 'FAILED', 'CANCELLED']);

export const runKey = z.strictObject({
  environment: name,
  dataset: name,
  pipeline: name,
  partition: z.string().max(HUB_LIMITS.nameLength).optional(),
  runId: name,
});

const when = timestamp.optional().describe('In epoch milliseconds. Default: now.');

export const transition = z.strictObject({ key: runKey, state: runState, reason: text.optional(), timestamp: when });

export const checkpoint = z.strictObject({
  key: runKey,
  stage: name,
  position: z
    .custom<wire.Json>()
    .refine((value) => Buffer.byteLength(JSON.stringify(value)) <= HUB_LIMITS.positionBytes, {
      error: `It is over the limit of ${HUB_LIMITS.positionBytes} bytes.`,
      params: { fix: 'Keep the state elsewhere, and send where it is.' },
    })
    .optional()
    .describe('Any JSON that says where to go on from.'),
  timestamp: when,
});

export const failure = z.strictObject({ key: runKey, stage: name.optional(), reason: text.min(1), timestamp: when });

const isTag = ([key, value]: [string, unknown]): boolean =>
  typeof value === 'string' && Math.max(key.length, value.length) <= HUB_LIMITS.nameLength;

/** Checked in place: `z.record` would drop a tag named `__proto__`. */
const tags = z
  .custom<Record<string, string>>(
    (value) => isRecord(value) && Object.keys(value).length <= HUB_LIMITS.tags && Object.entries(value).every(isTag),
    {
      error: `It must be an object of up to ${HUB_LIMITS.tags} strings, each of up to ${HUB_LIMITS.nameLength} characters.`,
      params: { fix: 'Write it like {"region": "eu", "shard": "3"}.' },
    },
  )
  .meta({ type: 'object', additionalProperties: { type: 'string' } });

export const metric = z.strictObject({
  environment: name,
  dataset: name.optional(),
  pipeline: name,
  runId: name.optional(),
  mode: z.enum(['BATCH', 'STREAMING']).optional().describe('Default: BATCH.'),
  provider: name.optional(),
  stage: name.optional(),
  name,
  value: z.number(),
  unit: z.enum([
    'COUNT',
    'BYTES',
    'MILLISECONDS',
    'SECONDS',
    'PERCENT',
    'RATIO',
    'RECORDS_PER_SECOND',
    'BYTES_PER_SECOND',
  ]),
  timestamp: when,
  tags: tags.optional(),
});

export const lineage = z.strictObject({
  source: name,
  destination: name,
  fields: z
    .array(z.strictObject({ source: name, destination: name, operation: text.optional() }))
    .max(HUB_LIMITS.fields)
    .optional(),
  transformation: text.optional(),
  pipeline: name.optional(),
  runId: name.optional(),
  stage: name.optional(),
  provider: name.optional(),
  timestamp: when,
});

export const rule = z.strictObject({ name, passed: count, failed: count, score: score.optional() });

export const quality = z
  .strictObject({
    environment: name.optional(),
    dataset: name,
    pipeline: name.optional(),
    runId: name.optional(),
    total: count,
    passed: count,
    failed: count.optional().describe('Default: all that did not pass.'),
    score: score.optional().describe('From 0 to 1. Default: passed / total, or 1 of none.'),
    rules: z.array(rule).max(HUB_LIMITS.rules).optional(),
    timestamp: when,
  })
  .refine(({ total, passed, failed = 0 }) => passed + failed <= total, {
    path: ['total'],
    error: 'It is less than passed and failed together.',
    params: { fix: 'Count every record that was checked.' },
  });
