import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, resolve, sep } from 'node:path';
import { MillraceError, quoted } from '@millrace/engine';

const holds = (outer: string, inner: string): boolean =>
  (inner + sep).startsWith(outer.endsWith(sep) ? outer : outer + sep);

/** Refuses anything but an existing folder that, with links followed, lies apart from every `reserved` one. */
export async function checkFolder(folder: string, reserved: readonly string[]): Promise<void> {
  if (!isAbsolute(folder) || !(await stat(folder).catch(() => undefined))?.isDirectory()) {
    throw new MillraceError('BAD_FOLDER', `${quoted(folder)} is not the full path of a folder on the server.`, {
      fix: 'Make the folder first, and give its path from the root, such as /srv/inbox.',
    });
  }
  const real = await realpath(folder);
  for (const path of reserved) {
    const own = await realpath(path).catch(() => resolve(path));
    if (!holds(own, real) && !holds(real, own)) continue;
    throw new MillraceError('FOLDER_RESERVED', `${quoted(folder)} overlaps ${own}, where the server keeps its data.`, {
      fix: 'Grant a folder that is neither inside that one nor above it.',
    });
  }
}
