import {
  everyItem,
  type FunctionDefinition,
  type MessageTypeDefinition,
  type TenantClient,
  type TenantConfig,
} from '@millrace/client';
import {
  isRecord,
  LIBRARY_LIMITS,
  type LibraryNames,
  MillraceError,
  parseNetworkFile,
  problemsOf,
  quoted,
} from '@millrace/engine/model';
import { Option } from 'commander';
import { z } from 'zod';
import { labelOf, readText } from './files.ts';

/** A tenant's library, or part of one, as YAML or JSON. */
export interface LibraryFile {
  types?: Record<string, MessageTypeDefinition>;
  functions?: Record<string, FunctionDefinition>;
  config?: TenantConfig['config'];
}

const map = z.custom(isRecord, { error: 'It must be a map.', params: { fix: 'Write name: value pairs under it.' } });

/** The server judges each entry. */
const outline = z.strictObject({ types: map.optional(), functions: map.optional(), config: map.optional() });

export const libraryOption = (): Option =>
  new Option('--library <file>', "the tenant's types, functions and config, as `millrace library export` prints them");

export async function readLibrary(path: string): Promise<LibraryFile> {
  const refusal = (errors: MillraceError['errors'] = []): MillraceError =>
    new MillraceError('INVALID_LIBRARY', `${labelOf(path)} is not a library.`, {
      fix: 'Write a map with types, functions and config.',
      errors: errors.map((problem) => ({ file: labelOf(path), ...problem })),
    });
  const text = await readText(path, LIBRARY_LIMITS.bytes);
  try {
    const { value, locate } = parseNetworkFile(text);
    const { error } = outline.safeParse(value);
    if (error) throw refusal(problemsOf(error, { schema: outline, value }).map(locate));
    return value as LibraryFile;
  } catch (error) {
    throw error instanceof MillraceError && error.errors ? refusal(error.errors) : error;
  }
}

export const namesOf = ({ types = {}, functions = {} }: LibraryFile): LibraryNames => ({
  types: new Set(Object.keys(types)),
  functions: new Set(Object.keys(functions)),
});

export async function remoteNames(tenant: TenantClient): Promise<LibraryNames> {
  const names = { types: new Set<string>(), functions: new Set<string>() };
  for await (const { name } of everyItem(tenant.types.list)) names.types.add(name);
  for await (const { name } of everyItem(tenant.functions.list)) names.functions.add(name);
  return names;
}

export async function fetchLibrary(tenant: TenantClient): Promise<LibraryFile> {
  const names = await remoteNames(tenant);
  const definitions = async <Whole extends { name: string; version: number; updatedAt: string }>(
    keys: Iterable<string>,
    get: (name: string) => Promise<Whole>,
  ): Promise<Record<string, Omit<Whole, 'name' | 'version' | 'updatedAt'>>> => {
    const entries = [];
    for (const key of keys) {
      const { name, version, updatedAt, ...definition } = await get(key);
      entries.push([name, definition]);
    }
    return Object.fromEntries(entries);
  };
  return {
    types: await definitions(names.types.keys(), tenant.types.get),
    functions: await definitions(names.functions.keys(), tenant.functions.get),
    config: (await tenant.config.get()).config,
  };
}

/** Stores each entry in turn and tells `stored`, as far as the first that is refused. It deletes nothing. */
export async function applyLibrary(
  tenant: TenantClient,
  { types = {}, functions = {}, config }: LibraryFile,
  stored?: (what: string, version: number) => Promise<void>,
  force = false,
): Promise<void> {
  const store = async (what: string, setting: Promise<{ version: number }>): Promise<void> => {
    const { version } = await setting.catch((error: MillraceError) => {
      throw new MillraceError(error.code, `The ${what} was not stored. ${error.message}`, { fix: error.fix });
    });
    await stored?.(what, version);
  };
  if (config) await store('config', tenant.config.set(config));
  for (const [name, definition] of Object.entries(functions))
    await store(`function ${quoted(name)}`, tenant.functions.set(name, definition));
  for (const [name, definition] of Object.entries(types))
    await store(`type ${quoted(name)}`, tenant.types.set(name, definition, { force }));
}
