import { existsSync } from 'node:fs';
import { type BlobStore, holdBulkDeletion, type Logger, MillraceError, openBlobStore } from '@millrace/engine';
import { tenantIdsIn } from '@millrace/tenants';
import type { Redis } from 'ioredis';
import { checkBulkStore, hasBulkMarker } from '../host/bulk-marker.ts';
import { embeddedFolder, findEmbeddedRedis } from '../host/embedded/index.ts';
import type { ServerKeys } from '../host/keys.ts';
import { readInfo } from '../host/redis-checks.ts';
import { checkNotRestoring } from '../host/restore-mark.ts';
import { bulkLocation, openRedis, type StorageOptions } from '../host/storage.ts';
import { Teardown } from '../host/teardown.ts';
import { keyFilesInUse } from './keys.ts';
import { BULK_FOLDER, type Manifest, SNAPSHOT_FILE } from './manifest.ts';
import { snapshotOf } from './snapshot.ts';
import { BackupWriter } from './writer.ts';

export interface BackupOptions extends StorageOptions, Partial<ServerKeys> {
  /** Whether the data folder's key files go into the backup. */
  keys: boolean;
  log: Logger;
}

const nothingThere = (where: string): MillraceError =>
  new MillraceError('NOTHING_TO_BACK_UP', `No Millrace server has kept its data in ${where}.`, {
    fix: 'Give `millrace backup` the same --data, --redis and --bulk as the server.',
  });

/** The Redis of a running server. The embedded one of a stopped server is run for as long as the backup takes. */
async function openSource(options: BackupOptions, teardown: Teardown): Promise<Redis> {
  const { data, log } = options;
  if (!options.redis && !existsSync(embeddedFolder(data))) throw nothingThere(data);
  const address = options.redis ?? (await findEmbeddedRedis(data, teardown));
  const redis = await openRedis({ ...options, redis: address }, log, teardown);
  await checkNotRestoring(redis);
  if (!(await hasBulkMarker(redis))) throw nothingThere(options.redis ? 'that Redis' : data);
  return redis;
}

async function holdAllFiles(redis: Redis, teardown: Teardown, held: readonly string[] = []): Promise<string[]> {
  const ids = await tenantIdsIn(redis);
  const before = new Set(held);
  const hold = await holdBulkDeletion(
    redis,
    ids.filter((id) => !before.has(id)),
  );
  teardown.add(() => hold.release());
  return ids;
}

async function copyBulkFiles(blobs: BlobStore, writer: BackupWriter): Promise<void> {
  // Listed first, or a busy server would keep adding files that the snapshot knows nothing of.
  const keys: string[] = [];
  for await (const key of blobs.list()) keys.push(key);
  for (const key of keys) {
    await writer.add(`${BULK_FOLDER}/${key}`, blobs.read(key)).catch((error: unknown) => {
      // Its deletion was under way before the hold, so no message refers to it.
      if (!(error instanceof MillraceError && error.code === 'BULK_NOT_FOUND')) throw error;
    });
  }
}

async function writeBackup(folder: string, options: BackupOptions, teardown: Teardown): Promise<Manifest> {
  const redis = await openSource(options, teardown);
  const keyFiles = options.keys ? await keyFilesInUse(redis, options.data, options) : [];
  const blobs = await openBlobStore(bulkLocation(options));
  await checkBulkStore(redis, blobs, bulkLocation(options));
  const info = await readInfo(redis);
  const version = info.valkey_version ? `Valkey ${info.valkey_version}` : `Redis ${info.redis_version}`;

  const writer = await BackupWriter.open(folder);
  try {
    const held = await holdAllFiles(redis, teardown);
    const takenAt = new Date().toISOString();
    await writer.add(SNAPSHOT_FILE, snapshotOf(redis.options));
    // For tenants that were made just before the snapshot.
    await holdAllFiles(redis, teardown, held);
    await copyBulkFiles(blobs, writer);
    for (const [name, key] of keyFiles) await writer.add(name, [Buffer.from(`${key}\n`)]);
    return await writer.finish({ takenAt, redis: { version, database: redis.options.db ?? 0 } });
  } catch (error) {
    await writer.discard();
    throw error;
  }
}

/** Copies Redis as it is at one instant, then every bulk file that it can refer to, while servers go on working. */
export function backUp(folder: string, options: BackupOptions): Promise<Manifest> {
  const teardown = new Teardown(options.log);
  return writeBackup(folder, options, teardown).finally(() => teardown.run());
}
