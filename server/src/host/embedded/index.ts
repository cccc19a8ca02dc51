import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Logger, MillraceError, messageOf } from '@millrace/engine';
import { prepareFolder, unusableFolder } from '../data-folder.ts';
import type { Teardown } from '../teardown.ts';
import { lockFolder } from './folder-lock.ts';
import { redisProgram } from './program.ts';
import { endOrphan, trimTornWrites } from './recovery.ts';
import { launchRedis, type RedisProcess, SOCKET_FILE } from './redis-process.ts';
import { dial, socketFolder } from './sockets.ts';

const FIRST_RESTART_MS = 100;
const LONGEST_RESTART_MS = 5000;

export interface EmbeddedOptions {
  data: string;
  durable: boolean;
  install: boolean;
  log: Logger;
}

/** Starts Redis again whenever it ends, until `signal` aborts. Resolves once no process is left. */
async function supervise(
  first: RedisProcess,
  launch: () => Promise<RedisProcess>,
  signal: AbortSignal,
  log: Logger,
): Promise<void> {
  const aborted = new Promise<void>((resolve) => signal.addEventListener('abort', () => resolve()));
  let current: RedisProcess | undefined = first;
  let delay = FIRST_RESTART_MS;
  while (!signal.aborted) {
    if (current) {
      const cause = await Promise.race([current.ended, aborted]);
      if (signal.aborted) break;
      log.error({ cause }, 'The embedded Redis ended. Starting it again.');
      delay = FIRST_RESTART_MS;
    }
    await sleep(delay, undefined, { signal }).catch(() => undefined);
    if (signal.aborted) break;
    delay = Math.min(delay * 2, LONGEST_RESTART_MS);
    current = await launch().catch((error: unknown) => void log.error({}, messageOf(error)));
  }
  await current?.stop();
}

export const embeddedFolder = (data: string): string => join(data, 'redis');

/** The socket of the Redis that a server is running on this data folder, if one is. */
export async function findEmbeddedRedis(data: string, teardown: Teardown): Promise<string | undefined> {
  const path = join(await socketFolder(embeddedFolder(data), teardown), SOCKET_FILE);
  const socket = await dial(path).catch((error: unknown) => Promise.reject(unusableFolder(data, error)));
  socket?.destroy();
  return socket && path;
}

/** Runs a Redis on the data folder until `teardown`, and gives the path of its socket. */
export async function startEmbeddedRedis(options: EmbeddedOptions, teardown: Teardown): Promise<string> {
  const { data, durable, log } = options;
  const program = redisProgram(options.install);
  const folder = embeddedFolder(data);
  await prepareFolder(folder);
  const sockets = await socketFolder(folder, teardown);
  const release = await lockFolder(sockets).catch((error: unknown) => Promise.reject(unusableFolder(data, error)));
  if (!release) {
    throw new MillraceError('DATA_FOLDER_IN_USE', `Another Millrace server is using the data folder ${data}.`, {
      fix: 'Stop that server, or choose another folder with --data. To run several together, give them one --redis.',
    });
  }
  teardown.add(release);

  const socket = join(sockets, SOCKET_FILE);
  const launch = async (): Promise<RedisProcess> => {
    await endOrphan(socket, log);
    await trimTornWrites(folder, log).catch((error: unknown) => Promise.reject(unusableFolder(data, error)));
    return launchRedis(program, folder, durable);
  };
  const first = await launch();
  // Starting a throwaway store again would hide that it lost everything, so only a durable one is supervised.
  if (!durable) {
    teardown.add(first.stop);
    return socket;
  }
  const stopping = new AbortController();
  const supervised = supervise(first, launch, stopping.signal, log);
  teardown.add(() => {
    stopping.abort();
    return supervised;
  });
  return socket;
}
