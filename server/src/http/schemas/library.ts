import { isRecord, LIBRARY_LIMITS, LIMITS } from '@millrace/engine';
import type * as wire from '@millrace/engine/wire';
import { HUB_LIMITS, hubFields } from '@millrace/telemetry';
import { z } from 'zod';
import { attributes } from './requests.ts';
import { problem } from './responses.ts';

const over = (bytes: number): object => ({
  error: `It is over the limit of ${bytes.toLocaleString('en')} bytes.`,
  params: { fix: 'Make it smaller.' },
});

const text = (bytes: number): z.ZodString =>
  z
    .string()
    .refine((value) => value.isWellFormed(), { error: 'It holds half of a surrogate pair, which is not Unicode text.' })
    .refine((value) => Buffer.byteLength(value) <= bytes, over(bytes));

/** Checked in place: `z.record` would copy it, and drop a key named `__proto__`. */
const jsonObject = (bytes: number): z.ZodType<Record<string, wire.Json>> =>
  z
    .custom<Record<string, wire.Json>>(isRecord, {
      error: 'It must be a JSON object.',
      params: { fix: 'Write it between { and }.' },
      abort: true,
    })
    .refine((value) => Buffer.byteLength(JSON.stringify(value)) <= bytes, over(bytes))
    .meta({ type: 'object' });

const description = text(LIBRARY_LIMITS.descriptionBytes).optional();
const code = text(LIBRARY_LIMITS.codeBytes);
const versioned = { version: z.int(), updatedAt: z.iso.datetime() };

const schema = jsonObject(LIBRARY_LIMITS.schemaBytes).describe('A JSON Schema: draft 2020-12, 2019-09 or 7.');

const quality = z
  .strictObject({
    minScore: hubFields.score.optional(),
    rules: z.record(hubFields.name, hubFields.score).optional().describe('The least score of each rule, by its name.'),
    datasets: z
      .array(hubFields.name)
      .max(HUB_LIMITS.records)
      .optional()
      .describe("Default: the one with the type's name."),
  })
  .optional()
  .describe('A quality result below one of these raises quality.breach.');

const typeFields = {
  description,
  sample: text(LIMITS.inlineBytes).optional().describe('A body of this type. It must fit the schema.'),
  schema: schema.optional(),
  enforce: z.boolean().optional().describe('Refuse bodies that do not fit the schema. Default: false.'),
  auditor: code.optional().describe('A module whose default export takes a message and returns attributes to add.'),
  quality,
};

export const typeDefinition: z.ZodType<wire.MessageTypeDefinition> = z
  .strictObject(typeFields)
  .refine(({ enforce, schema }) => !enforce || schema !== undefined, {
    path: ['enforce'],
    error: 'There is no schema to enforce.',
    params: { fix: 'Add a schema. {} admits any JSON.' },
  });

export const contractDefinition: z.ZodType<wire.ContractDefinition> = z.strictObject({ description, schema, quality });

export const forceQuery = z.strictObject({
  force: z
    .stringbool({ truthy: ['true', '1'], falsy: ['false', '0'] })
    .optional()
    .describe('Store a breaking change, instead of refusing it.'),
});

export const functionDefinition: z.ZodType<wire.FunctionDefinition> = z.strictObject({ description, code });
export const configRequest = z.strictObject({ config: jsonObject(LIBRARY_LIMITS.configBytes) });
export const checkRequest = z.strictObject({ body: text(LIMITS.inlineBytes) });

const named = { name: z.string(), description, ...versioned };

export const messageType: z.ZodType<wire.MessageType> = z.object({ ...named, ...typeFields });
export const typeSummary: z.ZodType<wire.MessageTypeSummary> = z.object({
  ...named,
  enforce: z.boolean(),
  audited: z.boolean(),
});
export const contract: z.ZodType<wire.Contract> = z.object({
  ...named,
  schema: schema.optional(),
  quality,
  breaking: z.array(
    z.object({
      path: z.string(),
      kind: z.enum(['missing', 'required', 'type', 'nullable', 'enum', 'constraint', 'unexpected']),
      detail: z.string(),
    }),
  ),
});
export const typeVersion: z.ZodType<wire.Versioned> = z.object(versioned);
export const namedFunction: z.ZodType<wire.NamedFunction> = z.object({ ...named, code });
export const functionSummary: z.ZodType<wire.FunctionSummary> = z.object(named);
export const stored = z.object({ version: z.int() });
export const bodyCheck: z.ZodType<wire.BodyCheck> = z.object({ errors: z.array(problem), attributes });

export const tenantConfig: z.ZodType<wire.TenantConfig> = configRequest.extend({
  version: z.int().describe('0 until it is first set.'),
});

export const link: z.ZodType<wire.Link> = z.object({
  direction: z.enum(['to', 'from']),
  tenant: z.string(),
  state: z.enum(['active', 'waiting']).describe('Waiting until the other agrees too, whether or not it exists.'),
  createdAt: z.iso.datetime(),
});
