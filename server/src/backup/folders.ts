import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode } from '../host/data-folder.ts';

/** The names in a folder; none if it is not there. The root of a new volume holds `lost+found`, which is not counted. */
export async function contentsOf(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error: unknown) =>
    errorCode(error) === 'ENOENT' ? [] : Promise.reject(error),
  );
  return names.filter((name) => name !== 'lost+found');
}

export async function removeFrom(folder: string, names: readonly string[]): Promise<void> {
  for (const name of names) await rm(join(folder, name), { recursive: true, force: true });
}
