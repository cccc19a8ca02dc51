import { chown, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { startService } from './service.ts';
import { startSshd } from './sshd.ts';

/** A place that holds files, as the test reaches it. Paths start at its root. */
export interface FilePlace {
  /** A node's connection fields, for one folder. */
  settings(folder: string): object;
  put(path: string, content: string | Buffer): Promise<unknown>;
  get(path: string): Promise<Buffer>;
  /** Every file under a folder, sorted. */
  names(folder: string): Promise<string[]>;
  down(): Promise<unknown>;
  up(): Promise<unknown>;
  stop(): Promise<unknown>;
}

async function onDisk(root: string) {
  const { uid, gid } = await stat(root);
  return {
    root,
    async put(path: string, content: string | Buffer) {
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFile(join(root, path), content);
      for (let each = path; each !== '.'; each = dirname(each)) await chown(join(root, each), uid, gid);
    },
    get: (path: string) => readFile(join(root, path)),
    async names(folder: string) {
      const entries = await readdir(join(root, folder), { recursive: true, withFileTypes: true }).catch(() => []);
      const files = entries.filter((entry) => entry.isFile());
      return files.map(({ parentPath, name }) => relative(join(root, folder), join(parentPath, name))).sort();
    },
  };
}

export async function folderPlace() {
  const dir = await mkdtemp(join(tmpdir(), 'millrace-folder-'));
  const root = join(dir, 'granted');
  await mkdir(root);
  return {
    ...(await onDisk(root)),
    dir,
    settings: (folder: string) => ({ folder: join(root, folder) }),
    down: () => rename(root, `${root}-away`),
    up: () => rename(`${root}-away`, root),
    stop: () => rm(dir, { recursive: true, force: true }),
  };
}

export async function sftpPlace(options?: Parameters<typeof startSshd>[0]) {
  const sshd = await startSshd(options);
  return {
    ...(await onDisk(sshd.home)),
    sshd,
    settings: (folder: string) => ({ ...sshd.settings, folder }),
    down: sshd.kill,
    up: sshd.restart,
    stop: sshd.stop,
  };
}

export async function s3Place() {
  const credentials = { accessKeyId: 'dummy-access-key', secretAccessKey: 'dummy-secret-key' };
  const Bucket = 'files';
  let s3: S3;
  const minio = await startService({
    tool: 'minio',
    env: {
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
    },
    args: ({ dir, port }) => ['server', '--quiet', '--address', `127.0.0.1:${port}`, join(dir, 'data')],
    ready({ port }) {
      s3?.destroy();
      // The SDK adds a field to the credentials that it is given.
      s3 = new S3({
        endpoint: `http://127.0.0.1:${port}`,
        credentials: { ...credentials },
        region: 'us-east-1',
        forcePathStyle: true,
      });
      return s3.listBuckets();
    },
  });
  await s3.createBucket({ Bucket });
  return {
    settings: (folder: string) => ({
      endpoint: `http://127.0.0.1:${minio.port}`,
      bucket: Bucket,
      folder,
      ...credentials,
    }),
    put: (Key: string, Body: string | Buffer) =>
      s3.putObject({ Bucket, Key, Body, ContentLength: Buffer.byteLength(Body) }),
    get: async (Key: string) => Buffer.from(await (await s3.getObject({ Bucket, Key })).Body.transformToByteArray()),
    async names(folder: string) {
      const { Contents = [] } = await s3.listObjectsV2({ Bucket, Prefix: `${folder}/` });
      return Contents.map(({ Key }) => Key.slice(folder.length + 1)).sort();
    },
    down: minio.kill,
    up: minio.restart,
    stop() {
      s3.destroy();
      return minio.stop();
    },
  };
}
