// Writes one encrypted bulk file and reads it back. docs/bulk.md has the command. Arguments: [GB] [FOLDER or s3://…].
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BulkFiles } from '../../engine/src/bulk/files.ts';
import { openBlobStore } from '../../engine/src/bulk/open-store.ts';
import { asUtf8 } from '../../engine/src/bulk/text.ts';
import { createCipher } from '../../tenants/src/cipher.ts';

const scratch = await mkdtemp(join(tmpdir(), 'millrace-bench-'));
const [gigabytes = '1', location = scratch] = process.argv.slice(2);
const bytes = Number(gigabytes) * 1e9;
const files = new BulkFiles(await openBlobStore(location), { id: 'bench', cipher: createCipher(randomBytes(32)) });
const id = randomUUID();

/** Text in chunks of the size that a socket gives. */
async function* body() {
  const chunk = Buffer.from(randomBytes(32 * 1024).toString('hex'));
  for (let left = bytes; left > 0; left -= chunk.length) yield Buffer.from(chunk.subarray(0, left));
}

const peakMegabytes = () => Math.round((process.resourceUsage().maxRSS * 1024) / 1e6);

async function measure<Result>(name: string, work: () => Promise<Result>) {
  const [started, cpuBefore] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const rate = Math.round(bytes / 1000 / (performance.now() - started));
  const { user, system } = process.cpuUsage(cpuBefore);
  console.log(
    `${name}: ${rate} MB/s, ${((user + system) / 1e6).toFixed(1)} s of CPU, peak ${peakMegabytes()} MB resident`,
  );
  return result;
}

try {
  console.log(`Before: ${peakMegabytes()} MB resident`);
  const { sha256 } = await measure('Write', () => files.write(id, asUtf8(body())));
  const hash = createHash('sha256');
  await measure('Read', async () => {
    for await (const chunk of files.read(id)) hash.update(chunk);
  });
  if (hash.digest('hex') !== sha256) throw new Error('What was read is not what was written.');
} finally {
  await files.delete(id);
  await rm(scratch, { recursive: true });
}
