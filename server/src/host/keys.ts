import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MillraceError, messageOf } from '@millrace/engine';
import { errorCode, syncFolder, unusableFolder } from './data-folder.ts';

export interface ServerKeys {
  adminKey: string;
  /** 32 bytes, in Base64. */
  masterKey: string;
}

export const KEY_FILES = { adminKey: 'admin.key', masterKey: 'master.key' } as const;

/** A hard link appears whole and never replaces a file, so servers that start together agree on the first one's key. */
async function createOnce(folder: string, path: string, key: string): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, `${key}\n`, { mode: 0o600, flush: true });
    await link(draft, path);
    await syncFolder(folder);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw unusableFolder(folder, error);
  } finally {
    await rm(draft, { force: true });
  }
}

export async function readKey(path: string): Promise<string> {
  try {
    const key = (await readFile(path, 'utf8')).trim();
    if (!key) throw new Error('it is empty');
    return key;
  } catch (cause) {
    throw new MillraceError('KEY_FILE_UNREADABLE', `Cannot read the key in ${path} (${messageOf(cause)}).`, {
      fix: 'Start Millrace as the user who owns that file, or restore the file from your copy.',
      cause,
    });
  }
}

export async function keptKey(folder: string, file: string, encoding: BufferEncoding): Promise<string> {
  const path = join(folder, file);
  if (!existsSync(path)) await createOnce(folder, path, randomBytes(32).toString(encoding));
  return readKey(path);
}

/** The keys that were given, or else those in the data folder, which are made on first use. */
export async function serverKeys(folder: string, given: Partial<ServerKeys>): Promise<ServerKeys> {
  return {
    adminKey: given.adminKey ?? (await keptKey(folder, KEY_FILES.adminKey, 'hex')),
    masterKey: given.masterKey ?? (await keptKey(folder, KEY_FILES.masterKey, 'base64')),
  };
}
