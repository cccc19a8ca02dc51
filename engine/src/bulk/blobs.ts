import { MillraceError, messageOf, Outage } from '../model/errors.ts';

/** Two plain names. Neither can start with a dot, so a key never leaves its store or meets a store's own files. */
export const isBlobKey = (key: string): boolean => /^[\w-][\w.-]{0,99}\/[\w-][\w.-]{0,99}$/.test(key);

export function checkedKey(key: string): string {
  if (!isBlobKey(key)) throw new RangeError(`${JSON.stringify(key)} is not the key of a bulk file.`);
  return key;
}

export const missingBlob = (): MillraceError =>
  new MillraceError('BULK_NOT_FOUND', 'Bulk storage holds no such body.', {
    kind: 'not-found',
    fix: 'Read a body before settling its message, and give every server on one Redis the same bulk storage.',
  });

// Trouble with the store is never the message's fault, so the rest are outages.

export const storeFull = (cause: unknown): Outage =>
  new Outage('BULK_STORAGE_FULL', 'Bulk storage has no room for this body.', {
    kind: 'no-space',
    fix: 'Free some space in bulk storage or raise its quota, then send the message again.',
    cause,
  });

export const lostUpload = (cause: unknown): Outage =>
  new Outage('BULK_UPLOAD_LOST', 'The body was removed from bulk storage before it was whole.', {
    fix: 'Send the message again.',
    cause,
  });

export const unusableStore = (location: string, cause: unknown, fix: string): Outage =>
  new Outage('BULK_STORAGE_UNUSABLE', `Cannot keep bulk files in ${location}: ${messageOf(cause)}`, {
    fix,
    cause,
  });
