import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MillraceError, messageOf } from '@millrace/engine';
import { makeFolder, syncFolder } from '../host/data-folder.ts';
import { Checksum } from './checksum.ts';
import { contentsOf, removeFrom } from './folders.ts';
import { BULK_FOLDER, type Entry, MANIFEST_FILE, type Manifest } from './manifest.ts';

const NEW_PRIVATE_FILE = { flag: 'wx', mode: 0o600, flush: true };

const cannotWrite = (folder: string, cause: unknown): MillraceError =>
  new MillraceError('BACKUP_NOT_WRITTEN', `Cannot write a backup to ${folder} (${messageOf(cause)}).`, {
    fix: 'Name a new or empty folder that this user can write to, on a disk with room for the backup.',
    cause,
  });

/** Fills a backup's folder. The manifest comes last, so a folder that has one is whole. */
export class BackupWriter {
  readonly #folder: string;
  readonly #files: Entry[] = [];

  private constructor(folder: string) {
    this.#folder = folder;
  }

  static async open(folder: string): Promise<BackupWriter> {
    try {
      if ((await contentsOf(folder)).length > 0) throw new Error('it is not empty');
      await makeFolder(folder);
      // Of two backups into one folder, only one gets past this.
      await mkdir(join(folder, BULK_FOLDER), { mode: 0o700 });
    } catch (error) {
      throw cannotWrite(folder, error);
    }
    return new BackupWriter(folder);
  }

  async add(path: string, chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<void> {
    const checksum = new Checksum();
    await this.#write(path, checksum.over(chunks));
    this.#files.push({ path, ...checksum.finish() });
  }

  async finish(details: Pick<Manifest, 'takenAt' | 'redis'>): Promise<Manifest> {
    const manifest: Manifest = { format: 1, ...details, files: this.#files };
    const folders = new Set([BULK_FOLDER, ...this.#files.map(({ path }) => dirname(path))]);
    for (const folder of folders) await syncFolder(join(this.#folder, folder));
    await this.#write(MANIFEST_FILE, `${JSON.stringify(manifest, null, 2)}\n`);
    await syncFolder(this.#folder);
    return manifest;
  }

  /** Leaves the folder empty, for another try. */
  discard(): Promise<void> {
    return removeFrom(this.#folder, [...this.#files.map(({ path }) => path), BULK_FOLDER]);
  }

  async #write(path: string, content: AsyncIterable<Uint8Array> | string): Promise<void> {
    const file = join(this.#folder, path);
    try {
      await makeFolder(dirname(file));
      await writeFile(file, content, NEW_PRIVATE_FILE);
    } catch (error) {
      await rm(file, { force: true });
      throw error instanceof MillraceError ? error : cannotWrite(this.#folder, error);
    }
  }
}
