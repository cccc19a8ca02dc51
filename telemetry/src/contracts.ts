import {
  breakingChanges,
  type Contract,
  type MessageTypeDefinition,
  MillraceError,
  quoted,
  type Versioned,
} from '@millrace/engine';

export type TypeVersion = Versioned & { readonly value: MessageTypeDefinition };

const NAMED_CHANGES = 5;

export const isContract = ({ value }: TypeVersion): boolean =>
  value.schema !== undefined || value.quality !== undefined;

/** A version of a message type, seen as a contract. */
export function contractOf(name: string, { value, version, updatedAt }: TypeVersion, before?: TypeVersion): Contract {
  const { description, schema, quality } = value;
  const breaking = breakingChanges(before?.value.schema, schema);
  return { name, version, updatedAt, description, schema, quality, breaking };
}

export function refuseBreaking(name: string, before: MessageTypeDefinition, after: MessageTypeDefinition): void {
  const changes = breakingChanges(before.schema, after.schema);
  if (changes.length === 0) return;
  const named = changes.slice(0, NAMED_CHANGES).map(({ detail }) => detail);
  if (changes.length > named.length) named.push('There are more.');
  throw new MillraceError('BREAKING_CHANGE', `This is a breaking change to ${quoted(name)}. ${named.join(' ')}`, {
    kind: 'conflict',
    fix: 'Keep the schema compatible, or force the change once its writers and readers are ready (?force=true, --force).',
    errors: changes.map(({ path, detail }) => ({ path: path ? `schema.${path}` : 'schema', detail })),
  });
}
