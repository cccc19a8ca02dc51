import type * as wire from '@millrace/engine/wire';
import { PASSWORD_LENGTH, ROLES } from '@millrace/tenants';
import { z } from 'zod';

const time = z.iso.datetime({ offset: true });

export const role = z.enum(ROLES);
export const token = z.string().min(1).max(4096).describe("A link's token.");
export const email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .pipe(z.email({ pattern: z.regexes.html5Email, error: 'This is not an email address.' }));
export const password = z.string().min(1).max(4096);
export const newPassword = password.describe(`${PASSWORD_LENGTH.min} to ${PASSWORD_LENGTH.max} characters.`);

/** What a person or a key is called. */
export const label = z
  .string()
  .trim()
  .max(100)
  .refine((value) => !/[\p{Cc}\p{Cs}]/u.test(value), {
    error: 'It holds a control character.',
    params: { fix: 'Use one line of plain text.' },
  });

export const actor = z.object({
  kind: z.enum(['operator', 'key', 'person']),
  id: z.string().optional(),
  name: z.string().optional().describe("A key's name, or a person's email address."),
});

export const member: z.ZodType<wire.Member> = z.object({ id: z.string(), email: z.string(), name: z.string(), role });
export const invitation = z.object({ id: z.string(), email: z.string(), role, createdBy: actor, expiresAt: time });
export const invitationOffer: z.ZodType<wire.InvitationOffer> = z.object({
  tenant: z.string(),
  email: z.string(),
  role,
});

export const auditEntry = z.object({
  id: z.string(),
  at: time,
  actor,
  action: z.string().describe("The route's `operationId`."),
  target: z.record(z.string(), z.string()),
});
