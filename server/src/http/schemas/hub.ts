import type * as wire from '@millrace/engine/wire';
import { HUB_LIMITS, hubFields, hubSchemas } from '@millrace/telemetry';
import { z } from 'zod';
import { digits, pageQuery } from './requests.ts';

const { name, score, timestamp } = hubFields;
const { runState } = hubSchemas;

/** An empty one is no filter. */
const filter = <Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> =>
  z.preprocess((value) => (value === '' ? undefined : value), schema.optional());

const scope = { environment: filter(name), dataset: filter(name), pipeline: filter(name), runId: filter(name) };

const timeQuery = pageQuery.extend({
  ...scope,
  from: filter(digits(timestamp)).describe('In epoch milliseconds, included.'),
  to: filter(digits(timestamp)).describe('In epoch milliseconds, included.'),
  order: filter(z.enum(['oldest', 'newest'])).describe('Which come first. Default: oldest.'),
});

// Strict, since a misspelt filter would otherwise give everything.
export const runQuery = pageQuery.extend({ ...scope, partition: filter(name), state: filter(runState) }).strict();
export const qualityQuery = timeQuery.strict();
export const metricQuery = timeQuery
  .extend({ name: filter(name), stage: filter(name), mode: filter(hubSchemas.metric.shape.mode) })
  .strict();

export const lineageQuery = z.strictObject({
  dataset: name,
  direction: filter(z.enum(['backward', 'forward'])).describe('Default: backward.'),
  field: filter(name),
  depth: filter(digits(z.int().min(1))).describe('How many edges away to look. Default: any number.'),
});

export const onceHeaders = z.object({
  'Idempotency-Key': name.optional().describe('A repeat of the request with the same key stores nothing more.'),
});

export const oneOrMany = <Item>(item: z.ZodType<Item>): z.ZodType<Item | Item[]> =>
  z.union([item, z.array(item).max(HUB_LIMITS.records)]);

export const taken = z.object({ accepted: z.int() });
export const transition: z.ZodType<wire.Transition> = z.object({ id: z.string(), from: runState, to: runState });

const checkpoint = hubSchemas.checkpoint.omit({ key: true }).extend({ timestamp });

export const run: z.ZodType<wire.Run> = z.object({
  id: z.string(),
  key: hubSchemas.runKey.required(),
  state: runState,
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  history: z.array(z.object({ from: runState, to: runState, reason: z.string().nullable(), timestamp })),
  checkpoints: z.array(checkpoint),
  failures: z.array(hubSchemas.failure.omit({ key: true }).extend({ timestamp })),
});

export const recovery: z.ZodType<wire.Recovery> = z.object({
  lastCheckpoint: checkpoint.nullable(),
  failedStage: z.string().nullable(),
  failureReason: z.string().nullable(),
  retryCount: z.int(),
  options: z.array(z.enum(['resume', 'resume-unchanged', 'restart', 'cancel'])),
  changedSteps: z.array(z.string()).optional(),
});

export const metric: z.ZodType<wire.Metric> = hubSchemas.metric.required({ mode: true, timestamp: true, tags: true });
export const edge: z.ZodType<wire.LineageEdge> = hubSchemas.lineage.required({ fields: true, timestamp: true });

export const lineage: z.ZodType<wire.Lineage> = z.object({
  datasets: z.array(z.string()).describe('Those that were reached, nearest first.'),
  edges: z.array(edge),
  truncated: z.literal(true).optional(),
});

export const qualityResult: z.ZodType<wire.QualityResult> = z.object({
  ...hubSchemas.quality.shape,
  failed: z.int(),
  score,
  timestamp,
  rules: z.array(hubSchemas.rule.required()),
  breaches: z.array(
    z.object({ contract: z.string(), version: z.int(), rule: z.string().nullable(), score, minScore: score }),
  ),
});
