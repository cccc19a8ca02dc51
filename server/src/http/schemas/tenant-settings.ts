import { z } from 'zod';

const MIB = 1024 ** 2;
const LIST_ITEMS = 1000;

const stored = z.object({
  queuedBytes: z.int().min(0).describe('Messages waiting in Redis.'),
  bulkBytes: z.int().min(0).describe('Bodies in bulk storage.'),
  tableBytes: z.int().min(0),
  telemetryBytes: z.int().min(0).describe('Runs, traces, metrics and the like. Past it, the oldest are dropped.'),
  nodes: z.int().min(0).describe('In all networks together.'),
});

const quota = stored.extend({
  requestsPerSecond: z.int().min(0).describe('On each server. 0 is no limit.'),
  sandboxBytes: z
    .int()
    .min(8 * MIB)
    .max(1024 * MIB)
    .describe('The memory of each function.'),
});

const listOf = <Item>(item: z.ZodType<Item>): z.ZodType<readonly Item[]> => z.array(item).max(LIST_ITEMS).readonly();
const texts = listOf(z.string().min(1).max(1024));

const egress = z.strictObject({
  allow: texts.describe('Addresses and CIDR ranges that it may reach besides public ones.'),
  deny: texts.describe('The narrowest range that holds an address decides, and deny wins a tie.'),
});

const grants = z.strictObject({
  folders: texts.describe('Full paths, apart from the data folder.'),
  ports: listOf(z.int().min(1).max(65_535)).describe('To listen on. A port has one tenant.'),
  env: texts.describe('Environment variables that it may read as secrets.'),
  vaultPaths: texts,
  awsSecrets: texts,
});

export const tenantSettings = z.object({
  name: z.string(),
  createdAt: z.iso.datetime(),
  suspended: z.boolean(),
  quota,
  egress: egress.nullable().describe('Null where --allow-egress applies.'),
  grants,
  redis: z.string().nullable().describe("Where its own Redis is. Null where it shares the server's."),
});

export const tenantChange = z.strictObject({
  suspended: z.boolean().optional(),
  quota: z
    .strictObject(Object.fromEntries(Object.entries(quota.shape).map(([name, limit]) => [name, limit.nullish()])))
    .optional()
    .describe('Null brings a default back.'),
  egress: egress.partial().nullish().describe('Null brings --allow-egress back.'),
  grants: grants.partial().optional().describe('A list replaces the one before it.'),
});

export const usage = z.object({ used: stored, quota, suspended: z.boolean() });
