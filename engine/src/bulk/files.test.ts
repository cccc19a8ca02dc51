import { spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { createCipher } from '../../../tenants/src/cipher.ts';
import { hasMinio, startMinio, type TestMinio } from '../../../test/support/minio.ts';
import type { BlobStore } from '../ports.ts';
import { BulkFiles } from './files.ts';
import { openBlobStore } from './open-store.ts';

const PIECE = 256 * 1024;
const S3_PART = 8 * 1024 * 1024;
const cipher = createCipher(randomBytes(32));
const RECORD = PIECE + 1 + cipher.overhead;

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const collect = async (items) => {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
};

async function* chunksOf(bytes, afterwards = () => undefined) {
  for (let start = 0; start < bytes.length; start += 100_003) yield bytes.subarray(start, start + 100_003);
  await afterwards();
}

/** What every store promises. `create` gives an empty place, and a way to list all that is in it, partial or whole. */
function keepsBulkFiles(create) {
  let blobs: BlobStore;
  let files: BulkFiles;
  let contents: () => Promise<unknown[]>;
  beforeEach(async () => {
    const place = await create();
    contents = place.contents;
    blobs = await openBlobStore(place.location);
    files = new BulkFiles(blobs, { id: 'acme', cipher });
  });

  it.each([0, 1, PIECE, PIECE + 1, 2 * S3_PART + 5])('gives back %i bytes, with their checksum', async (bytes) => {
    const body = randomBytes(bytes);
    expect(await files.write('a', chunksOf(body))).toEqual({ id: 'a', bytes, sha256: sha256(body) });
    expect(await files.bytes('a')).toBe(bytes);
    expect(sha256(await buffer(files.read('a')))).toBe(sha256(body));
  });

  it('stores a file that ends exactly where an S3 part does', async () => {
    const stored = randomBytes(S3_PART);
    await blobs.write('acme/a', chunksOf(stored));
    expect(sha256(await buffer(blobs.read('acme/a')))).toBe(sha256(stored));
  });

  it.each([2 * PIECE, 2 * PIECE + 9])('reads any range of %i bytes', async (bytes) => {
    const body = randomBytes(bytes);
    await files.write('a', chunksOf(body));
    const marks = [0, 1, PIECE - 1, PIECE, PIECE + 1, bytes - 1, bytes, bytes + PIECE];
    for (const range of marks.flatMap((start, index) => marks.slice(index).map((end) => ({ start, end })))) {
      const read = await buffer(files.read('a', range));
      expect(read.equals(body.subarray(range.start, range.end)), JSON.stringify(range)).toBe(true);
    }
  });

  it("stores only ciphertext, out of another tenant's reach", async () => {
    await files.write('a', chunksOf(Buffer.alloc(PIECE + 100, 'card 4111 ')));
    expect((await buffer(blobs.read('acme/a'))).includes('card 4111')).toBe(false);
    const other = new BulkFiles(blobs, { id: 'globex', cipher: createCipher(randomBytes(32)) });
    for (const id of ['a', '../acme/a', '..', '', 'a\0', 'x'.repeat(300)]) {
      expect(await other.bytes(id)).toBeUndefined();
      await expect(buffer(other.read(id))).rejects.toMatchObject({ kind: 'not-found' });
    }
  });

  it('notices a file that was tampered with, and yields no wrong byte', async () => {
    const body = randomBytes(2 * PIECE + 100);
    await Promise.all(['a', 'b'].map((id) => files.write(id, chunksOf(body))));
    const stored = await buffer(blobs.read('acme/a'));
    const [first, second, last] = [0, 1, 2].map((index) => stored.subarray(index * RECORD, (index + 1) * RECORD));
    const tampered = {
      'one bit': [first, second.map((byte, index) => (index === 99 ? byte ^ 1 : byte)), last],
      reordered: [second, first, last],
      'without its middle': [first, last],
      'without its end': [first, second],
      'a byte short': [stored.subarray(0, -1)],
      'a byte long': [stored, Buffer.of(0)],
      empty: [],
      "another file's": [await buffer(blobs.read('acme/b'))],
    };
    for (const [name, parts] of Object.entries(tampered)) {
      await blobs.write('acme/a', chunksOf(Buffer.concat(parts)));
      const yielded = [];
      const reading = async () => {
        for await (const chunk of files.read('a')) yielded.push(chunk);
      };
      await expect(reading(), name).rejects.toMatchObject({ code: 'BULK_DAMAGED' });
      const got = Buffer.concat(yielded);
      expect(got.equals(body.subarray(0, got.length)), name).toBe(true);
    }
  });

  it.each([PIECE, S3_PART + PIECE])('leaves nothing of a write that is aborted after %i bytes', async (bytes) => {
    const reason = new Error('The sender hung up.');
    const chunks = chunksOf(Buffer.alloc(bytes), () => Promise.reject(reason));
    await expect(files.write('a', chunks)).rejects.toBe(reason);
    expect(await contents()).toEqual([]);
  });

  it('hides a write until it is whole, and deletes one whose writer has gone', async () => {
    let wake: () => void;
    const stalled = new Promise((resolve) => {
      wake = resolve;
    });
    const chunks = chunksOf(Buffer.alloc(S3_PART + PIECE), () => stalled);
    const writing = files.write('a', chunks);
    await expect.poll(contents).toHaveLength(1);
    expect(await files.bytes('a')).toBeUndefined();
    expect(await collect(blobs.list())).toEqual([]);
    await files.delete('a');
    wake();
    await expect(writing).rejects.toMatchObject({ name: 'Outage', code: 'BULK_UPLOAD_LOST' });
    expect(await contents()).toEqual([]);
  });

  it('deletes only the file that is named, any number of times', async () => {
    await Promise.all(['a', 'ab'].map((id) => files.write(id, chunksOf(Buffer.from(id)))));
    await files.delete('a');
    await files.delete('a');
    expect(await collect(blobs.list())).toEqual(['acme/ab']);
    await expect(buffer(blobs.read('acme/a'))).rejects.toMatchObject({ kind: 'not-found' });
  });
}

describe('a folder', () => {
  async function create() {
    const location = await mkdtemp(join(tmpdir(), 'millrace-bulk-'));
    onTestFinished(() => rm(location, { recursive: true, force: true }));
    const entries = () => readdir(location, { recursive: true, withFileTypes: true });
    return { location, contents: async () => (await entries()).filter((entry) => entry.isFile()) };
  }

  keepsBulkFiles(create);

  it('says that it has no space, and leaves nothing, when the system refuses more bytes', async () => {
    const { location, contents } = await create();
    const script = `
      import { DiskStore } from './disk-store.ts';
      const store = await DiskStore.open(process.argv[1]);
      await store.write('acme/a', [Buffer.alloc(1e6)]).catch(({ kind }) => console.log(kind));`;
    const stdin = { contents: script, resolveDir: import.meta.dirname };
    const [{ text }] = buildSync({ stdin, bundle: true, platform: 'node', format: 'esm', write: false }).outputFiles;
    const node = [process.execPath, '--input-type=module', '--eval', text, location];
    const { stdout, stderr } = spawnSync('sh', ['-c', 'ulimit -f 100 && exec "$@"', 'sh', ...node]);
    expect(String(stdout), String(stderr)).toBe('no-space\n');
    expect(await contents()).toEqual([]);
  });

  it('calls a folder that stops working an outage, and never a missing file', async () => {
    const { location } = await create();
    const blobs = await openBlobStore(location);
    await rm(location, { recursive: true });
    await writeFile(location, '');
    const calls = [blobs.write('acme/a', chunksOf(Buffer.of(1))), blobs.size('acme/a'), buffer(blobs.read('acme/a'))];
    await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject({ name: 'Outage' })));
  });

  it('refuses a file, and a URL of another kind, as the place', async () => {
    const file = join((await create()).location, 'file');
    await writeFile(file, '');
    for (const location of [file, 'ftp://me:secret@127.0.0.1/bulk', 's3://', 's3://me:secret@bucket']) {
      await expect(openBlobStore(location)).rejects.toMatchObject({
        code: 'BULK_STORAGE_UNUSABLE',
        message: expect.not.stringContaining('secret'),
      });
    }
  });
});

describe.skipIf(!hasMinio)('an S3 bucket', () => {
  let minio: TestMinio;
  const useSettings = (env) => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  };
  beforeAll(async () => {
    minio = await startMinio();
  });
  beforeEach(() => useSettings(minio.env));
  afterAll(() => minio?.stop());

  async function create(options) {
    const Bucket = await minio.createBucket(options);
    const contents = async () => [
      ...((await minio.s3.listObjectsV2({ Bucket })).Contents ?? []),
      ...((await minio.s3.listMultipartUploads({ Bucket })).Uploads ?? []),
    ];
    return { location: `s3://${Bucket}/some prefix`, contents };
  }

  keepsBulkFiles(create);

  it.each([PIECE, S3_PART + 1])('says that it has no space for %i bytes over its quota', async (bytes) => {
    const { location, contents } = await create({ quotaBytes: 1000 });
    const blobs = await openBlobStore(location);
    await expect(blobs.write('acme/a', chunksOf(Buffer.alloc(bytes)))).rejects.toMatchObject({
      name: 'Outage',
      kind: 'no-space',
    });
    expect(await contents()).toEqual([]);
  });

  it('refuses a missing bucket, and wrong or missing credentials, naming the settings', async () => {
    const { location } = await create();
    const refusal = { code: 'BULK_STORAGE_UNUSABLE', fix: expect.stringContaining('AWS_SECRET_ACCESS_KEY') };
    await expect(openBlobStore('s3://missing')).rejects.toMatchObject(refusal);
    for (const AWS_SECRET_ACCESS_KEY of ['wrong', '']) {
      useSettings({ AWS_SECRET_ACCESS_KEY });
      await expect(openBlobStore(location)).rejects.toMatchObject(refusal);
    }
  });

  it('calls a store that has gone down an outage, and never a missing file', async () => {
    const doomed = await startMinio();
    onTestFinished(doomed.stop);
    useSettings(doomed.env);
    const blobs = await openBlobStore(`s3://${await doomed.createBucket()}`);
    await doomed.stop();
    const write = blobs.write('acme/a', chunksOf(Buffer.of(1)));
    const calls = [write, blobs.size('acme/a'), buffer(blobs.read('acme/a')), blobs.delete('acme/a')];
    await Promise.all(calls.map((call) => expect(call).rejects.toMatchObject({ name: 'Outage' })));
  });
});
