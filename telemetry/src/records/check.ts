import { type HubRecord, MillraceError, problemsOf } from '@millrace/engine';
import { z } from 'zod';
import { openLineageEvent } from '../openlineage/event.ts';
import { name, timestamp } from './fields.ts';
import * as schemas from './schemas.ts';

/** A Standard Webhooks payload has a `timestamp` here, which is let by. */
const envelope = { id: name.optional(), timestamp: z.union([z.string(), timestamp]).optional() };

export const hubRecord: z.ZodType<HubRecord> = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('metric'), data: schemas.metric, ...envelope }),
  z.strictObject({ type: z.literal('transition'), data: schemas.transition, ...envelope }),
  z.strictObject({ type: z.literal('checkpoint'), data: schemas.checkpoint, ...envelope }),
  z.strictObject({ type: z.literal('failure'), data: schemas.failure, ...envelope }),
  z.strictObject({ type: z.literal('lineage'), data: schemas.lineage, ...envelope }),
  z.strictObject({ type: z.literal('quality'), data: schemas.quality, ...envelope }),
  z.strictObject({ type: z.literal('openlineage'), data: openLineageEvent, ...envelope }),
]);

export function checked<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const errors = problemsOf(result.error, { schema, value });
  const [first, ...rest] = errors;
  const others = rest.slice(0, 3).map(({ path }) => path);
  const also = others.length > 0 ? ` There are also faults at ${others.join(', ')}.` : '';
  const place = first?.path ? ` at ${first.path}` : '';
  throw new MillraceError('INVALID_RECORD', `${what} is not valid${place}: ${first?.detail}${also}`, {
    fix: first?.fix ?? 'See the shapes in docs/hub.md.',
    errors,
  });
}
