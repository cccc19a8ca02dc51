import { z } from 'zod';
import { duration } from './duration.ts';
import { LIMITS } from './limits.ts';

/** The limits on a network's tests. docs/testing.md states them. */
export const TEST_LIMITS = {
  tests: 100,
  nameLength: 200,
  testMs: 10_000,
  allMs: 60_000,
  /** Messages put on edges, and also runs of nodes. */
  messages: 10_000,
  /** All that one test sends, requests and stores. */
  bytes: 32 * 1024 * 1024,
  logLines: 50,
} as const;

const json = z.unknown().refine((value: unknown) => value !== undefined, {
  error: 'A message needs a body.',
  params: { fix: 'Add body: with text, or with a value to be written as JSON.' },
});
const attributes = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]));
const group = z.string().max(LIMITS.keyLength);
const headers = z.record(z.string(), z.string());
const table = z.record(z.string().max(LIMITS.keyLength), z.unknown());

const message = z.strictObject({ body: json, group: group.optional(), attributes: attributes.optional() });

/** By the field that names each kind. */
export const STEP_SCHEMAS = {
  send: message.extend({ send: z.string() }),
  fire: z.strictObject({ fire: z.string(), at: z.iso.datetime({ offset: true }).optional() }),
  wait: z.strictObject({ wait: duration }),
} as const;

export const stubAnswers = z.array(
  z
    .strictObject({ send: z.array(message).optional(), fail: z.string().optional() })
    .refine(({ send, fail }) => send === undefined || fail === undefined, {
      error: 'An answer has send or fail, not both.',
      params: { fix: 'Make them two answers.' },
    }),
);

const fetchStub = z.strictObject({
  url: z.string().min(1),
  method: z.string().optional(),
  status: z.int().min(200).max(599).optional(),
  headers: headers.optional(),
  body: z.unknown().optional(),
});

const expected = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType =>
  z.array(
    z
      .strictObject({ body: z.unknown(), match: z.unknown(), ...shape })
      .partial()
      .refine((item: object) => !('body' in item && 'match' in item), {
        error: 'Give body or match, not both.',
        params: { fix: 'Keep body to compare all of it, or match to compare some fields.' },
      }),
  );

const traits = { type: z.string(), group: group.nullable(), attributes };
const failures = expected({ ...traits, from: z.string(), to: z.string(), code: z.string(), error: z.string() });

/** Steps and stubs are parsed one by one, so that a fault is reported for the kind that was meant. */
export const testSchema = z.strictObject({
  table: table.optional(),
  stubs: z.record(z.string(), z.unknown()).optional(),
  fetch: z.array(fetchStub).optional(),
  steps: z.array(z.unknown()).min(1),
  expect: z.strictObject({
    received: z.record(z.string(), expected(traits)).optional(),
    deadLetters: failures.optional(),
    halts: failures.optional(),
    failedRuns: expected({ ...traits, step: z.string(), code: z.string(), error: z.string() }).optional(),
    requests: expected({ method: z.string(), url: z.string(), headers }).optional(),
    table: table.optional(),
  }),
});
