import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { root } from './output.js';

/** The folder of the installed package that a path, from the root, is in. */
export const packageFolder = (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0];

async function noticeOf(folder) {
  const read = (name) => readFile(join(root, folder, name), 'utf8');
  const { name, version, license } = JSON.parse(await read('package.json'));
  const files = (await readdir(join(root, folder))).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`## ${name} ${version} (${license})`, ...(await Promise.all(files.map(read)))].join('\n\n');
}

/** The licences of the packages that these bundled files come from. */
export async function notices(paths) {
  const folders = [...new Set(paths.map(packageFolder).filter(Boolean))].sort();
  return ['# Bundled packages', ...(await Promise.all(folders.map(noticeOf)))].join('\n\n');
}
