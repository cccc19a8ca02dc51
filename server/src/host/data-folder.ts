import { access, constants, mkdir, open, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { MillraceError, messageOf } from '@millrace/engine';

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

export const unusableFolder = (folder: string, cause: unknown): MillraceError =>
  new MillraceError('DATA_FOLDER_UNUSABLE', `Cannot write to the data folder ${folder} (${messageOf(cause)}).`, {
    fix: 'Give this user the right to write there, or choose another folder with --data.',
    cause,
  });

/** Node's own recursive `mkdir` never returns where a file system answers ENOENT below a folder that exists. */
export async function makeFolder(folder: string): Promise<void> {
  if ((await stat(folder).catch(() => undefined))?.isDirectory()) return;
  if (dirname(folder) !== folder) await makeFolder(dirname(folder));
  await mkdir(folder, { mode: 0o700 }).catch(async (error: unknown) => {
    if (errorCode(error) !== 'EEXIST') throw error;
    if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is a file`);
  });
}

/** Makes the names in a folder survive a power cut. */
export async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

/** Makes the folder, for this user alone, unless it is there already. */
export async function prepareFolder(folder: string): Promise<void> {
  try {
    await makeFolder(folder);
    await access(folder, constants.W_OK | constants.X_OK);
  } catch (error) {
    throw unusableFolder(folder, error);
  }
}
