import { hash } from 'node:crypto';
import type { FunctionDefinition, Library, MessageTypeDefinition, TenantConfig } from '@millrace/engine';
import { entriesOf, type Owner, readEntries } from './entries.ts';
import { Shelf } from './shelf.ts';

type Config = TenantConfig['config'];

/** The name of the one entry on the config's shelf. */
export const CONFIG = '';

/** What each tenant's networks share. It stores what it is given: check that first. */
export class Libraries {
  readonly types: Shelf<MessageTypeDefinition>;
  readonly functions: Shelf<FunctionDefinition>;
  readonly config: Shelf<Config>;

  constructor(touch: (id: string) => Promise<void>) {
    this.types = new Shelf('type', touch);
    this.functions = new Shelf('function', touch);
    this.config = new Shelf('config', touch);
  }
}

export async function loadLibrary(owner: Owner): Promise<Library> {
  const sealed = await readEntries(owner);
  const config = entriesOf<Config>(owner, 'config', sealed)[0]?.[1].value ?? {};
  const functions = entriesOf<FunctionDefinition>(owner, 'function', sealed).map(
    ([name, { value }]) => [name, value.code] as const,
  );
  const types = entriesOf<MessageTypeDefinition>(owner, 'type', sealed).map(
    ([name, { value, version, updatedAt }]) => [name, { ...value, name, version, updatedAt }] as const,
  );
  const revision = hash('sha256', JSON.stringify([config, functions]), 'base64url');
  return { revision, config, functions: new Map(functions), types: new Map(types) };
}
