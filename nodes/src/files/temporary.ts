import { posix } from 'node:path';
import { Outage, quoted } from '@millrace/engine/model';
import { type Chunks, type FileSystem, unlessMissing, type WriteOptions } from './file-system.ts';

export const OWN_TEMPORARY = '.millrace-';

/** The steps of a write, in a place where a file is visible as it grows. */
export interface Renaming extends Pick<FileSystem, 'stat' | 'remove'> {
  makeFolder(folder: string): Promise<void>;
  /** Makes a file that must not exist, syncs it, and gives its size. */
  create(path: string, chunks: Chunks): Promise<number>;
  /** False if the name is taken and may not be replaced. */
  rename(from: string, to: string, replace: boolean): Promise<boolean>;
}

const temporaryOf = (path: string, tag: string): string =>
  posix.join(posix.dirname(path), `${OWN_TEMPORARY}${tag}.part`);

export const discardTemporary = (steps: Renaming, path: string, tag: string): Promise<void> =>
  steps.remove(temporaryOf(path, tag)).catch(() => undefined);

export async function writeThenRename(
  steps: Renaming,
  path: string,
  chunks: Chunks,
  { replace, tag }: WriteOptions,
): Promise<boolean> {
  const temporary = temporaryOf(path, tag);
  const discard = (): Promise<void> => discardTemporary(steps, path, tag);
  await steps.makeFolder(posix.dirname(path));
  await discard();
  const bytes = await steps.create(temporary, chunks).catch(async (error: unknown) => {
    await discard();
    throw error;
  });
  // A server that stalled may wake to find that another has begun the same file afresh.
  if ((await steps.stat(temporary).catch(unlessMissing))?.bytes !== bytes) {
    throw new Outage('FILE_DISTURBED', `${quoted(temporary)} was changed or removed while it was written.`, {
      fix: `Make whatever reads the folder skip names that start with ${OWN_TEMPORARY}.`,
    });
  }
  let renamed = false;
  try {
    renamed = await steps.rename(temporary, path, replace);
    return renamed;
  } finally {
    if (!renamed) await discard();
  }
}
