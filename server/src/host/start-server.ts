import { join, resolve } from 'node:path';
import { connectRedis, createSandbox, Engine, type Logger, openBlobStore } from '@millrace/engine';
import { nodeTypes } from '@millrace/nodes';
import { Tenants } from '@millrace/tenants';
import type { Redis } from 'ioredis';
import { destination, pino } from 'pino';
import { createApp } from '../http/app.ts';
import { checkBulkStore } from './bulk-marker.ts';
import { prepareFolder } from './data-folder.ts';
import { prepareDemo } from './demo.ts';
import { startEmbeddedRedis } from './embedded/index.ts';
import { connectGivenRedis } from './given-redis.ts';
import { serverKeys } from './keys.ts';
import { listen } from './listen.ts';
import { checkRedis, warnUnlessDurable } from './redis-checks.ts';
import { Teardown } from './teardown.ts';

export const DEFAULT_PORT = 4870;
export const DEFAULT_HOST = '127.0.0.1';

export interface ServerOptions {
  /** 0 picks a free one. */
  port?: number;
  host?: string;
  /** The folder for keys, bulk files and the embedded Redis. */
  data: string;
  /** A URL or a socket's path. Default: an embedded Redis. */
  redis?: string;
  /** A folder or `s3://bucket/prefix`. Default: `bulk` in the data folder. */
  bulk?: string;
  allowEgress?: string[];
  adminKey?: string;
  /** 32 bytes, in Base64. */
  masterKey?: string;
  demo?: boolean;
  /** Install Redis with the machine's package manager if the embedded one needs it. */
  installRedis?: boolean;
  /** The embedded Redis writes nothing to disk. The caller removes the data folder. */
  throwaway?: boolean;
  /** Default: JSON lines on standard error. */
  log?: Logger;
}

export interface RunningServer {
  readonly url: string;
  readonly adminKey: string;
  /** With `demo`: a key of the demo tenant. */
  readonly demoKey?: string;
  /** Finishes what is in flight and leaves nothing running. Safe to repeat. */
  stop(): Promise<void>;
}

async function openRedis(options: ServerOptions, log: Logger, teardown: Teardown): Promise<Redis> {
  const embedded = { data: options.data, durable: !options.throwaway, install: options.installRedis ?? false, log };
  const redis = options.redis
    ? await connectGivenRedis(options.redis, log)
    : await connectRedis(await startEmbeddedRedis(embedded, teardown), log);
  teardown.add(() => redis.disconnect());
  await checkRedis(redis);
  if (options.redis) await warnUnlessDurable(redis, log);
  return redis;
}

async function assemble(options: ServerOptions, log: Logger, teardown: Teardown): Promise<RunningServer> {
  const { data, allowEgress = [], bulk = join(data, 'bulk') } = options;
  await prepareFolder(data);
  const redis = await openRedis(options, log, teardown);
  const { adminKey, masterKey } = await serverKeys(data, options);
  const tenants = await Tenants.open({ redis, masterKey, adminKey, allowEgress });
  teardown.add(() => tenants.close());
  const blobs = await openBlobStore(bulk);
  await checkBulkStore(redis, blobs, bulk);
  const sandbox = createSandbox();
  teardown.add(() => sandbox.close());

  const engine = new Engine({ redis, nodeTypes, tenants, blobs, sandbox, log });
  teardown.add(() => engine.stop());
  await engine.start();
  const demoKey = options.demo ? await prepareDemo({ data, engine, tenants, sandbox }) : undefined;

  const app = createApp({ engine, tenants, nodeTypes, sandbox, log });
  const listener = await listen(app, options.host ?? DEFAULT_HOST, options.port ?? DEFAULT_PORT);
  // Together, because the listener waits for long polls that only the engine can end.
  teardown.add(() => Promise.all([listener.close(), engine.stop()]));
  return { url: listener.url, adminKey, demoKey, stop: () => teardown.run() };
}

/** Resolves once the server can work. A start that fails leaves nothing running. */
export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const log = options.log ?? pino(destination({ dest: 2, sync: true }));
  const teardown = new Teardown(log);
  try {
    return await assemble({ ...options, data: resolve(options.data) }, log, teardown);
  } catch (error) {
    await teardown.run();
    throw error;
  }
}
