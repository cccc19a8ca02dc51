import { readdir, readFile } from 'node:fs/promises';
import { type NetworkFile, parseNetworkFile, type Template } from '@millrace/engine';

const EXAMPLES = new URL(import.meta.url.endsWith('.ts') ? '../../../examples/' : '../examples/', import.meta.url);
const SUFFIX = '.yaml';

async function templateOf(fileName: string): Promise<Template> {
  const file = parseNetworkFile(await readFile(new URL(fileName, EXAMPLES), 'utf8')).value as NetworkFile;
  return { name: fileName.slice(0, -SUFFIX.length), description: file.description ?? '', file };
}

/** Each network in the package's examples folder, by name. */
export async function readTemplates(): Promise<Template[]> {
  const names = (await readdir(EXAMPLES)).filter((name) => name.endsWith(SUFFIX));
  return Promise.all(names.sort().map(templateOf));
}
