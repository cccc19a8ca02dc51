import { once } from 'node:events';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { errorCode } from '../data-folder.ts';
import type { Teardown } from '../teardown.ts';

/** A socket's path may be 103 bytes on macOS and 107 on Linux. This leaves room for the file's name. */
const LONGEST_FOLDER_BYTES = 80;

/** A name for `folder` that is short enough for the sockets in it: its own, or a link from a private folder. */
export async function socketFolder(folder: string, teardown: Teardown): Promise<string> {
  if (Buffer.byteLength(folder) <= LONGEST_FOLDER_BYTES) return folder;
  // Not TMPDIR, which may be the very reason that the path is long.
  const holder = await mkdtemp('/tmp/millrace-');
  teardown.add(() => rm(holder, { recursive: true, force: true }));
  const alias = join(holder, 'redis');
  await symlink(folder, alias);
  return alias;
}

/** A connection to whoever listens at `path`. The file outlives a process that was killed; the listener does not. */
export async function dial(path: string): Promise<Socket | undefined> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return socket.on('error', () => socket.destroy());
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}
