import type { Message } from '../model/message.ts';
import type { MessageTypeDefinition } from '../model/wire-library.ts';
import { readingOf } from '../runtime/reading.ts';
import { confined } from '../sandbox/confined.ts';
import type { Scope } from '../scope.ts';
import { Inspector } from './inspector.ts';

const NONE: readonly string[] = [];

/** A message that is on no edge yet, and so has no ids, as a schema and an auditor see it. */
export const unsent = (
  type: string,
  source: string,
  { body, group = null, attributes = {} }: Pick<Message, 'body'> & Partial<Pick<Message, 'group' | 'attributes'>>,
): Message => ({ id: '', trackingId: '', parents: NONE, source, type, group, attributes, hops: 0, attempt: 1, body });

export function newInspector(scope: Scope, type: string, definition: MessageTypeDefinition): Inspector {
  const { name: tenant, library } = scope.store.tenant;
  const sandbox = confined(scope.services.sandbox, scope.store.tenant);
  return new Inspector(type, definition, { sandbox, tenant, userConfig: library.config, reading: readingOf(scope) });
}

/** A tenant's enforced and audited types. Each starts with its first message, and lasts until it changes. */
export class Inspectors {
  readonly #scope: Scope;
  readonly #running = new Map<string, { key: string; inspector: Inspector }>();

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** Undefined unless messages that are sent as `type` have to be looked at. */
  of(type: string | undefined): Inspector | undefined {
    if (type === undefined) return undefined;
    const definition = this.#scope.store.tenant.library.types.get(type);
    if (!definition?.enforce && definition?.auditor === undefined) return undefined;
    const known = this.#running.get(type);
    const key = this.#keyOf(type);
    if (known?.key === key) return known.inspector;
    this.#prune();
    const inspector = newInspector(this.#scope, type, definition);
    this.#running.set(type, { key, inspector });
    return inspector;
  }

  close(): void {
    for (const { inspector } of this.#running.values()) inspector.close();
    this.#running.clear();
  }

  /** A type that is deleted and made again starts from version 1, so the time is part of it. */
  #keyOf(type: string): string {
    const { library, quota } = this.#scope.store.tenant;
    const { version, updatedAt } = library.types.get(type) ?? {};
    return `${library.revision} ${quota.sandboxBytes} ${version} ${updatedAt}`;
  }

  #prune(): void {
    for (const [type, { key, inspector }] of this.#running) {
      if (key === this.#keyOf(type)) continue;
      inspector.close();
      this.#running.delete(type);
    }
  }
}
