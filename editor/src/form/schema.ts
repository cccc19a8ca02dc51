/** What a form needs to know of a JSON Schema. */
import { isRecord } from '@millrace/engine/model';

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  type?: string | string[];
  title?: string;
  description?: string;
  format?: string;
  language?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}

export type Kind = 'choice' | 'scalar' | 'code' | 'list' | 'object' | 'record' | 'union' | 'json';

/** Names that are chosen from those of the network, or of the tenant's library. */
const CHOSEN_FORMATS = ['node', 'source-node', 'message-type', 'function'];
const SCALARS = ['string', 'number', 'boolean', 'null'];

export function dereference(schema: Schema, root: Schema): Schema {
  const { $ref, ...rest } = schema;
  if ($ref === undefined) return schema;
  return { ...($ref === '#' ? root : root.$defs?.[$ref.replace('#/$defs/', '')]), ...rest };
}

export const branchesOf = (schema: Schema): Schema[] => schema.anyOf ?? schema.oneOf ?? [];

const typeOf = (value: unknown): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

export const typesOf = (schema: Schema): string[] =>
  [schema.type ?? branchesOf(schema).flatMap(typesOf)].flat().map((type) => (type === 'integer' ? 'number' : type));

/** Every value that it allows, if they can be listed. */
export function choicesOf(schema: Schema): unknown[] | undefined {
  if ('const' in schema) return [schema.const];
  if (schema.enum) return schema.enum;
  if (schema.type === 'boolean') return [true, false];
  if (schema.type === 'null') return [null];
  const lists = branchesOf(schema).map(choicesOf);
  return lists.length > 0 && lists.every(Boolean) ? lists.flat() : undefined;
}

const isScalar = (schema: Schema): boolean =>
  schema.format !== 'code' &&
  (schema.type
    ? typesOf(schema).every((type) => SCALARS.includes(type))
    : branchesOf(schema).length > 0 && branchesOf(schema).every(isScalar));

/** Which control shows `value`. What does not have the shape of its schema is shown as JSON, so none of it is hidden. */
export function kindOf(schema: Schema, value: unknown): Kind {
  const ifA = (types: string[], kind: Kind): Kind =>
    value === undefined || types.includes(typeOf(value)) ? kind : 'json';
  if (choicesOf(schema) || CHOSEN_FORMATS.includes(schema.format ?? '')) return ifA(SCALARS, 'choice');
  if (schema.format === 'code') return ifA(['string'], 'code');
  if (isScalar(schema)) return ifA(SCALARS, 'scalar');
  if (branchesOf(schema).length > 0) return 'union';
  if (schema.type === 'array' && schema.items) return ifA(['array'], 'list');
  if (schema.properties) return ifA(['object'], 'object');
  const values = schema.additionalProperties;
  return isRecord(values) && Object.keys(values).length > 0 ? ifA(['object'], 'record') : 'json';
}

/** The fields that can have only one value, which tell the branches of a union apart. */
export const tagsOf = (schema: Schema): [string, unknown][] =>
  Object.entries(schema.properties ?? {}).flatMap(([key, field]) => ('const' in field ? [[key, field.const]] : []));

/** The value of a field that has just been added. */
export function blankOf(schema: Schema): unknown {
  if (schema.default !== undefined) return schema.default;
  const choices = choicesOf(schema);
  if (choices) return choices[0];
  const [branch] = branchesOf(schema);
  if (branch) return blankOf(branch);
  if (schema.type === 'array') return [];
  if (schema.type === 'object') return Object.fromEntries(tagsOf(schema));
  return typesOf(schema)[0] === 'number' ? 0 : '';
}

/** How well a value suits a branch of a union; 0 if not at all. */
export function fit(schema: Schema, value: unknown): number {
  const types = typesOf(schema);
  if (value === undefined || (types.length > 0 && !types.includes(typeOf(value)))) return 0;
  if (!isRecord(value)) return choicesOf(schema)?.includes(value) === false ? 0 : 1;
  if (tagsOf(schema).some(([key, tag]) => key in value && value[key] !== tag)) return 0;
  return 1 + Object.keys(value).filter((key) => Object.hasOwn(schema.properties ?? {}, key)).length;
}

export const titleOf = (key: string, { title }: Schema): string =>
  title ?? key.charAt(0).toUpperCase() + key.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
