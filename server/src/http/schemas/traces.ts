import type * as wire from '@millrace/engine';
import { LIMITS } from '@millrace/engine';
import { z } from 'zod';
import { pageQuery } from './requests.ts';
import { failure } from './responses.ts';

const time = z.iso.datetime({ offset: true });
const names = z.array(z.string());

const hop = z.object({
  network: z.string(),
  node: z.string(),
  at: time,
  outcome: z.enum([
    'accepted',
    'sent',
    'split',
    'joined',
    'held',
    'filtered',
    'delivered',
    'dead-lettered',
    'replayed',
  ]),
  attempts: z.int(),
  from: z.string().optional(),
  to: names,
  error: failure.optional(),
  kept: z.string().optional().describe('Names the hop, if what it sent was kept.'),
});

export const trace: z.ZodType<wire.Trace> = z.object({
  trackingId: z.string(),
  hops: z.array(hop),
  parents: names,
  children: names,
  waiting: z.array(
    z.object({
      network: z.string(),
      from: z.string(),
      to: z.string(),
      since: time,
      state: z.enum(['flowing', 'paused', 'retrying', 'waiting', 'halted']),
    }),
  ),
  complete: z.boolean(),
});

export const traceQuery = pageQuery.extend({
  key: z.string().max(LIMITS.keyLength).optional().describe('An idempotency key of the last 24 hours.'),
  attribute: z.string().max(LIMITS.attributeBytes).optional().describe("An attribute's name."),
  value: z.string().max(LIMITS.attributeBytes).optional().describe('Its value, as text.'),
  network: z.string().optional().describe('Default: all of them.'),
});

export const traceMatch = z.object({ trackingId: z.string(), network: z.string(), node: z.string() });

export const keptMessage: z.ZodType<wire.KeptMessage> = z.object({
  type: z.string(),
  group: z.string().nullable(),
  attributes: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])),
  body: z.string().optional().describe('Absent when the message spilled.'),
  bulk: z.object({ url: z.string(), bytes: z.int(), sha256: z.string() }).optional(),
});

export const hopReplay = z.strictObject({
  hop: z.string().max(20).describe("A hop's `kept`."),
  to: z.string().optional().describe('Default: every node that the hop sent to.'),
});

export const rangeReplay = z.strictObject({
  since: time,
  until: time.optional().describe('Default: now.'),
  cursor: z.string().max(100).optional().describe('The `next` of the answer before.'),
});
