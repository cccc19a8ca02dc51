import { open, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { type Logger, MillraceError } from '@millrace/engine';
import { dial } from './sockets.ts';

const ORPHAN_MS = 20_000;
const BLOCK_BYTES = 64 * 1024;

/** Ends a Redis that outlived its server. It has synced all that it acknowledged, so its successor misses nothing. */
export async function endOrphan(socketPath: string, log: Logger): Promise<void> {
  const socket = await dial(socketPath);
  if (!socket) return;
  log.info({}, 'Replacing the Redis that the last server left running.');
  // Redis gives no reply: the connection closes when the process ends.
  const ended = await new Promise<boolean>((resolve) => {
    socket.setTimeout(ORPHAN_MS, () => resolve(false)).once('close', () => resolve(true));
    socket.resume().write('SHUTDOWN NOSAVE\r\n');
  });
  socket.destroy();
  if (ended) return;
  throw new MillraceError('REDIS_ORPHAN_STUCK', `A Redis left running on ${socketPath} does not answer.`, {
    fix: 'End that process, then start Millrace again.',
  });
}

async function trimZeros(path: string): Promise<number> {
  const file = await open(path, 'r+');
  try {
    const { size } = await file.stat();
    let end = size;
    for (let last = -1; end > 0 && last < 0; ) {
      const start = Math.max(0, end - BLOCK_BYTES);
      const { buffer } = await file.read(Buffer.alloc(end - start), 0, end - start, start);
      last = buffer.findLastIndex((byte) => byte !== 0);
      end = start + last + 1;
    }
    if (end < size) await file.truncate(end);
    return size - end;
  } finally {
    await file.close();
  }
}

/**
 * Redis drops a last write that was cut short, but refuses one that a power cut left padded with zeros. Such a write
 * was never synced, so never acknowledged, and a whole one always ends in a line feed.
 */
export async function trimTornWrites(folder: string, log: Logger): Promise<void> {
  for (const name of await readdir(folder, { recursive: true })) {
    if (!name.endsWith('.incr.aof')) continue;
    const bytes = await trimZeros(join(folder, name));
    if (bytes > 0) log.warn({ file: name, bytes }, 'Dropped an unfinished write from the end of the append-only file.');
  }
}
