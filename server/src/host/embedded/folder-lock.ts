import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readdir, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dial } from './sockets.ts';

const TRIES = 5;

type Release = () => Promise<void>;

async function isHeld(path: string): Promise<boolean> {
  const socket = await dial(path);
  socket?.destroy();
  return socket !== undefined;
}

/** Each claimant listens first and looks second, so of any two at least one sees the other. */
async function claim(folder: string): Promise<Release | undefined> {
  const ours = `lock-${randomBytes(6).toString('hex')}.sock`;
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(join(folder, ours)), 'listening');
  const release: Release = () => new Promise((resolve) => server.close(() => resolve()));
  const others = (await readdir(folder))
    .filter((name) => name.startsWith('lock-') && name !== ours)
    .map((name) => join(folder, name));
  if ((await Promise.all(others.map(isHeld))).includes(true)) {
    await release();
    return undefined;
  }
  await Promise.all(others.map((path) => rm(path, { force: true })));
  return release;
}

/**
 * Takes the folder for this server, or gives undefined if another has it. The lock is a listening socket, which the
 * kernel gives up when its process dies; a file of process ids goes stale, and ids are reused.
 */
export async function lockFolder(folder: string): Promise<Release | undefined> {
  for (let tries = 0; tries < TRIES; tries++) {
    const release = await claim(folder);
    if (release) return release;
    await sleep(randomInt(10, 100));
  }
  return undefined;
}
