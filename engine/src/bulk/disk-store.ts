import { randomBytes } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import { access, mkdir, open, opendir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { BlobStore, ByteRange } from '../ports.ts';
import { checkedKey, isBlobKey, lostUpload, missingBlob, storeFull, unusableStore } from './blobs.ts';

const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };
const READ_BYTES = 256 * 1024;
const NO_SPACE = ['ENOSPC', 'EDQUOT', 'EFBIG'];
const DISK_TROUBLE = ['EACCES', 'EPERM', 'EROFS', 'EIO', 'ESTALE', 'ENOTDIR', 'EMFILE', 'ENFILE'];

const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code));

const partialPrefix = (key: string): string => `${checkedKey(key).replace('/', '~')}~`;

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

async function writeSynced(path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const file = await open(path, 'wx', 0o600);
  try {
    await writeFile(file, chunks);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Bulk files in a folder, which several servers may share. A file appears under its name only when it is whole. */
export class DiskStore implements BlobStore {
  readonly #root: string;
  /** Writes in progress have a folder of their own, so finding what a crash left never lists the finished files. */
  readonly #partials: string;

  private constructor(root: string) {
    this.#root = root;
    this.#partials = join(root, '.partial');
  }

  static async open(folder: string): Promise<DiskStore> {
    const store = new DiskStore(resolve(folder));
    try {
      await mkdir(store.#partials, PRIVATE_FOLDER);
      await Promise.all([store.#root, store.#partials].map((path) => access(path, constants.W_OK)));
    } catch (cause) {
      throw unusableStore(store.#root, cause, 'Choose a folder that this user can write to.');
    }
    return store;
  }

  async write(key: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const path = this.#path(key);
    const partial = join(this.#partials, partialPrefix(key) + randomBytes(8).toString('hex'));
    let written = partial;
    try {
      await writeSynced(partial, chunks);
      await mkdir(dirname(path), PRIVATE_FOLDER);
      await rename(partial, path);
      written = path;
      // The root too: another write may have made the tenant's folder a moment ago, and not yet synced it.
      await Promise.all([dirname(path), this.#root].map(syncFolder));
    } catch (error) {
      // If the disk is failing this fails too, and the file waits for `delete`.
      await rm(written, { force: true }).catch(() => undefined);
      throw hasCode(error, 'ENOENT') ? lostUpload(error) : this.#explain(error);
    }
  }

  async *read(key: string, range?: ByteRange): AsyncIterable<Uint8Array> {
    if (range && range.end <= range.start) return;
    const bounds = range && { start: range.start, end: range.end - 1 };
    try {
      yield* createReadStream(this.#path(key), { ...bounds, highWaterMark: READ_BYTES });
    } catch (error) {
      throw hasCode(error, 'ENOENT') ? missingBlob() : this.#explain(error);
    }
  }

  async size(key: string): Promise<number | undefined> {
    try {
      return (await stat(this.#path(key))).size;
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return undefined;
      throw this.#explain(error);
    }
  }

  async delete(key: string): Promise<void> {
    await this.#deletePartials(partialPrefix(key));
    await rm(this.#path(key), { force: true });
  }

  async clear(tenantId: string): Promise<void> {
    await this.#deletePartials(`${tenantId}~`);
    await rm(dirname(this.#path(`${tenantId}/file`)), { force: true, recursive: true });
  }

  async *list(): AsyncIterable<string> {
    for await (const folder of await opendir(this.#root)) {
      if (!folder.isDirectory() || !isBlobKey(`${folder.name}/file`)) continue;
      for await (const file of await opendir(join(this.#root, folder.name))) {
        const key = `${folder.name}/${file.name}`;
        if (isBlobKey(key)) yield key;
      }
    }
  }

  async #deletePartials(prefix: string): Promise<void> {
    for (const name of await readdir(this.#partials)) {
      if (name.startsWith(prefix)) await rm(join(this.#partials, name), { force: true });
    }
  }

  /** Any other error, such as one from the source of a write, stays as it is. */
  #explain(error: unknown): unknown {
    if (hasCode(error, ...NO_SPACE)) return storeFull(error);
    if (!hasCode(error, ...DISK_TROUBLE)) return error;
    return unusableStore(this.#root, error, "Check the disk, the folder's permissions, and the limit on open files.");
  }

  #path(key: string): string {
    return join(this.#root, checkedKey(key));
  }
}
