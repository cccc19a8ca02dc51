import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { vi } from 'vitest';
import { findTool } from '../../scripts/tools.js';
import { freePort } from './redis.ts';

const program = findTool('minio');

/** For `describe.skipIf(!hasMinio)`. */
export const hasMinio = program !== undefined;
if (!hasMinio) console.warn('Skipping the S3 tests: MinIO is missing. `node scripts/bootstrap.js minio` installs it.');

export type TestMinio = Awaited<ReturnType<typeof startMinio>>;

/** A real MinIO on a free loopback port. */
export async function startMinio() {
  const dir = await mkdtemp(join(tmpdir(), 'millrace-minio-'));
  const address = `127.0.0.1:${await freePort()}`;
  const endpoint = `http://${address}`;
  const credentials = { accessKeyId: 'millrace', secretAccessKey: randomBytes(16).toString('hex') };
  const child = spawn(program, ['server', '--quiet', '--address', address, '--certs-dir', dir, join(dir, 'data')], {
    env: {
      HOME: dir,
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
    },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL');
  process.setMaxListeners(0).once('exit', kill);
  const connect = () => new S3({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true });
  const s3 = connect();
  await vi.waitFor(() => s3.listBuckets(), { timeout: 25_000, interval: 100 });

  return {
    /** A client of the test's own, to look at what is stored. */
    s3,
    /** For `spawnServer` or `vi.stubEnv`. It leaves the AWS SDK no other place to look for credentials. */
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ENDPOINT_URL_S3: endpoint,
      AWS_REGION: 'us-east-1',
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
      AWS_SESSION_TOKEN: '',
      AWS_PROFILE: '',
      AWS_CONFIG_FILE: join(dir, 'none'),
      AWS_SHARED_CREDENTIALS_FILE: join(dir, 'none'),
      AWS_WEB_IDENTITY_TOKEN_FILE: '',
      AWS_CONTAINER_CREDENTIALS_FULL_URI: '',
      AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: '',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    /** Makes an empty bucket, and gives its name. */
    async createBucket({ quotaBytes }: { quotaBytes?: number } = {}) {
      const Bucket = `bucket-${randomBytes(4).toString('hex')}`;
      await s3.createBucket({ Bucket });
      if (quotaBytes) await setQuota(connect(), Bucket, quotaBytes);
      return Bucket;
    },
    async stop() {
      kill();
      await exited;
      process.off('exit', kill);
      await rm(dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

/** MinIO's admin API is signed as S3 is, so this is a PutObject with a query. */
async function setQuota(s3: S3, bucket: string, size: number) {
  const withQuery = (next) => (args) => next({ ...args, request: Object.assign(args.request, { query: { bucket } }) });
  s3.middlewareStack.add(withQuery, { step: 'build' });
  const Body = JSON.stringify({ size, quota: size, quotatype: 'hard' });
  await s3.putObject({ Bucket: 'minio', Key: 'admin/v3/set-bucket-quota', Body });
}
