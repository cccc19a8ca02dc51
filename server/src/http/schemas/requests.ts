import {
  type Attributes,
  isName,
  type KeyRequest,
  LIMITS,
  MillraceError,
  NAME_RULE,
  type NetworkFile,
} from '@millrace/engine';
import { ROLES } from '@millrace/tenants';
import { z } from 'zod';
import { email, label, password } from './people.ts';

const SECOND = 1000;
const HOUR = 3600 * SECOND;

/** UTF-8 cannot hold half of a surrogate pair, so storing one would silently change it. */
const text = z.string().refine((value) => value.isWellFormed(), {
  error: 'It holds half of a surrogate pair, which is not Unicode text.',
  params: { fix: 'Cut text between characters, and send bytes as Base64.' },
});

const key = text.min(1).max(LIMITS.keyLength);
const group = text.max(LIMITS.keyLength);
const token = z.string().min(1).max(4096);
const count = z.int().min(0).max(LIMITS.receiveMessages);
const waitMs = z
  .int()
  .min(0)
  .max(60 * SECOND);
const leaseMs = z
  .int()
  .min(100)
  .max(12 * HOUR);

const isAttribute = (value: unknown): boolean =>
  value === null ||
  typeof value === 'boolean' ||
  (typeof value === 'string' && value.isWellFormed()) ||
  (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER);

const isAttributes = (value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  !Array.isArray(value) &&
  Object.entries(value).every(([name, item]) => name.isWellFormed() && isAttribute(item));

/** Checked in place: `z.record` would copy it, and drop a key named `__proto__`. */
export const attributes = z
  .custom<Attributes>(isAttributes, {
    error: 'Attributes must be an object of text, numbers, booleans and nulls.',
    params: { fix: 'Send anything else, and a number past 2^53, as text.' },
  })
  .refine((value) => Buffer.byteLength(JSON.stringify(value)) <= LIMITS.attributeBytes, {
    error: `They are over the limit of ${LIMITS.attributeBytes} bytes, as JSON.`,
    params: { fix: 'Move the large values into the body.' },
  })
  .meta({ type: 'object', additionalProperties: { type: ['string', 'number', 'boolean', 'null'] } });

/** A list that is refused for its length before any item is looked at. */
const batchOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z.preprocess((value) => {
    if (!Array.isArray(value) || value.length <= LIMITS.batchMessages) return value;
    throw new MillraceError('BATCH_TOO_LARGE', `${value.length} items are over the limit of ${LIMITS.batchMessages}.`, {
      kind: 'too-large',
      fix: 'Split them over several requests.',
    });
  }, z.array(item).max(LIMITS.batchMessages));

const outgoingMessage = z.strictObject({
  body: text,
  key: key.optional().describe('A message whose key this node saw in the last 24 hours is not sent again.'),
  group: group
    .nullish()
    .describe('Messages of one group keep their order on an edge with several lanes. Null is as if left out.')
    .transform((name) => name ?? undefined),
  attributes: attributes.optional(),
});

export const batchHeaders = z.object({ 'Idempotency-Key': key.optional() });
export const messageHeaders = batchHeaders.extend({ 'Millrace-Group': group.optional() });
export const batchRequest = z.strictObject({ messages: batchOf(outgoingMessage) });

export const receiveRequest = z.strictObject({
  max: z.int().min(1).max(LIMITS.receiveMessages).optional().describe('Default: 100.'),
  waitMs: waitMs.optional().describe('How long to wait for a first message. Default: 0.'),
  leaseMs: leaseMs.optional().describe('Default: 30000.'),
  // An empty delivery's receipt is null, and a consumer's loop passes it straight back.
  ack: token
    .nullish()
    .transform((receipt) => receipt ?? undefined)
    .describe('A receipt to settle first.'),
});

export const ackRequest = z.strictObject({
  receipt: token,
  count: count.optional().describe('Settle only this many, and release the rest.'),
  send: batchOf(
    outgoingMessage.extend({ parent: token.optional().describe('The id of the settled message that it comes from.') }),
  ).optional(),
});

export const nackRequest = z.strictObject({
  receipt: token,
  count: count.optional().describe('How many succeeded before the one that failed. Default: 0.'),
  error: z.string().transform((error) => error.slice(0, 4096).toWellFormed()),
  outage: z.boolean().optional().describe("The consumer's own target is down: use up no attempt."),
  retryAfterMs: z
    .int()
    .min(0)
    .max(24 * HOUR)
    .optional(),
});

export const extendRequest = z.strictObject({ receipt: token, leaseMs });
export const rollbackRequest = z.strictObject({ version: z.int().min(1) });
export const deadLetterChange = z.strictObject({ body: text });
export const deadLetterChoice = z.strictObject({ ids: batchOf(token).optional().describe('Default: all of them.') });

export const trialRequest = z.strictObject({
  file: z
    .custom<NetworkFile>((value) => typeof value === 'object' && value !== null, { error: 'This is not a network.' })
    .meta({ type: 'object', description: 'A draft. Only the node that is tried needs to be valid.' }),
  node: z.string(),
  message: outgoingMessage
    .omit({ key: true })
    .extend({
      type: z
        .string()
        .refine(isName, { error: 'This is not the name of a message type.', params: { fix: NAME_RULE } })
        .optional(),
    })
    .optional(),
  allowFetch: z.boolean().optional().describe('Lets the node make real HTTP calls.'),
});

const name = z.string().refine(isName, { error: 'This is not a name.', params: { fix: NAME_RULE } });

export const landing = z.strictObject({ tenant: name, network: name.optional() });
export const signInLinkRequest = z.strictObject({ landing: landing.optional().describe('What the editor opens.') });

export const signInRequest = z
  .strictObject({
    link: token.optional().describe("A link's token."),
    key: token.trim().optional(),
    email: email.optional(),
    password: password.optional(),
  })
  .refine((proof) => ['link', 'key', 'email,password'].includes(Object.keys(proof).sort().join()), {
    error: 'Signing in takes an email address and a password, a link, or a key.',
    params: { fix: 'Send {"email": "…", "password": "…"}, {"link": "TOKEN"}, or {"key": "KEY"}.' },
  });

export const tenantRequest = z.strictObject({
  name: z.string(),
  redis: z.string().max(2048).optional().describe('The URL of a Redis of its own. It cannot be changed later.'),
});

export const keyRequest = z
  .strictObject({
    role: z.enum(ROLES).optional(),
    network: z.string().optional(),
    node: z.string().optional(),
    name: label.optional().describe('What it is for.'),
    expiresAt: z.iso
      .datetime({ offset: true })
      .optional()
      .describe('Default: when the key that makes it does, or never.'),
  })
  .refine(
    ({ name: _name, expiresAt: _expiresAt, ...grant }) =>
      ['role', 'network,node'].includes(Object.keys(grant).sort().join()),
    {
      error: 'A key has either a role, or a network and a node.',
      params: { fix: 'Send {"role": "user"}, or {"network": "orders", "node": "intake"}.' },
    },
  ) as z.ZodType<KeyRequest>;

/** A number in a query string. */
export const digits = (schema: z.ZodType<number>): z.ZodType<number> =>
  z.preprocess((value) => (typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value), schema);

const cursor = z
  .string()
  .max(4096)
  .transform((value) => value || undefined)
  .optional();

export const pageQuery = z.object({ limit: digits(z.int().min(1).max(1000)).optional(), cursor });
export const tailQuery = z.object({ cursor, waitMs: digits(waitMs).optional() });

export const diffQuery = z.object({
  from: digits(z.int().min(1)).optional().describe('Default: the version before `to`.'),
  to: digits(z.int().min(1)).optional().describe('Default: the current version.'),
});

export const discardQuery = z.object({
  discard: z
    .stringbool({ truthy: ['true', '1'], falsy: ['false', '0'] })
    .optional()
    .describe('Drop the backlogs of removed edges, instead of refusing.'),
});

export const conditionHeaders = z.object({
  'If-Match': z.string().optional().describe('Refuse with 412 unless this is the current ETag.'),
  'If-None-Match': z.string().optional().describe('`*` refuses with 412 if the network exists.'),
});
