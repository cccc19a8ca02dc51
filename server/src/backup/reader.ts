import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { MillraceError, messageOf } from '@millrace/engine';
import { Checksum } from './checksum.ts';
import { type Entry, type Manifest, readManifest } from './manifest.ts';

/** A file of a backup. It throws, at the latest after the last byte, unless they are the bytes that were written. */
export async function* readEntry(folder: string, { path, bytes, sha256 }: Entry): AsyncIterable<Uint8Array> {
  try {
    const checksum = new Checksum();
    yield* checksum.over(createReadStream(join(folder, path)));
    const found = checksum.finish();
    if (found.bytes !== bytes) throw new Error(`it has ${found.bytes} bytes, not ${bytes}`);
    if (found.sha256 !== sha256) throw new Error('its checksum does not match');
  } catch (cause) {
    throw new MillraceError('BACKUP_DAMAGED', `The backup's file ${path} cannot be used (${messageOf(cause)}).`, {
      fix: 'Copy the backup again from where it is kept, or use another one.',
      cause,
    });
  }
}

/** Reads every file once, and refuses a backup in which any is missing or altered. */
export async function verifyBackup(folder: string): Promise<Manifest> {
  const manifest = await readManifest(folder);
  for (const entry of manifest.files) for await (const _ of readEntry(folder, entry));
  return manifest;
}
