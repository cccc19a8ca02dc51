import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Sha256 } from '../../client/src/sha256.ts';

it('bundles for a browser, out of nothing but its own source', async () => {
  const absWorkingDir = fileURLToPath(new URL('../../client', import.meta.url));
  const options = { entryPoints: ['src/index.ts'], platform: 'browser', bundle: true, write: false, metafile: true };
  const { metafile, outputFiles } = await build({ ...options, absWorkingDir });
  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith('src/'))).toEqual([]);
  expect(outputFiles[0].text).not.toMatch(/\b(Buffer|process)\./);
});

it('hashes as Node does, however the bytes are cut', () => {
  const sameHash = (chunks) => {
    const hash = new Sha256();
    for (const chunk of chunks) hash.update(Buffer.from(chunk));
    expect(hash.digest()).toBe(createHash('sha256').update(Buffer.concat(chunks)).digest('hex'));
  };
  fc.assert(fc.property(fc.array(fc.uint8Array({ maxLength: 200, size: 'max' })), sameHash), { seed: 1, numRuns: 500 });
});
