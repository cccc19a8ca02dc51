import { mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { serverKeys } from './keys.ts';

let folder: string;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'millrace-keys-'));
  return () => rm(folder, { recursive: true });
});

it('gives servers that start together the same keys, readable by their user alone', async () => {
  const all = await Promise.all(Array.from({ length: 8 }, () => serverKeys(folder, {})));
  expect(new Set(all.map((keys) => JSON.stringify(keys))).size).toBe(1);
  expect(Buffer.from(all[0].masterKey, 'base64')).toHaveLength(32);
  const files = (await readdir(folder)).sort();
  expect(files).toEqual(['admin.key', 'master.key']);
  for (const file of files) expect((await stat(join(folder, file))).mode & 0o777).toBe(0o600);
});

it('writes no key that it was given', async () => {
  const given = { adminKey: 'admin', masterKey: 'master' };
  expect(await serverKeys(folder, given)).toEqual(given);
  expect(await readdir(folder)).toEqual([]);
});

it('reads a key as an editor saves it, and never replaces an empty one', async () => {
  await writeFile(join(folder, 'admin.key'), '\uFEFFsecret\r\n');
  expect((await serverKeys(folder, {})).adminKey).toBe('secret');
  await writeFile(join(folder, 'master.key'), '');
  await expect(serverKeys(folder, {})).rejects.toMatchObject({ code: 'KEY_FILE_UNREADABLE' });
});
