import { isRecord } from './path.ts';
import { unpromised, valuesOf } from './schema-constraints.ts';
import { canonical, Effort, isWithin, listIn, own, type Shape, shapesOf } from './schema-shapes.ts';
import type { SchemaConflict } from './wire-hub.ts';

/** A conflict before it is put in words. `absent` is an optional field that is wanted and not declared by the sender. */
export interface Gap {
  readonly path: string;
  readonly kind: SchemaConflict['kind'] | 'absent';
  readonly sent?: string;
  readonly wanted?: string;
}

const SHOWN_VALUES = 5;

const typesOf = (shapes: readonly Shape[]): string =>
  [...new Set(shapes.map(({ type }) => (type === 'any' ? 'of any type' : type)))].join(' or ') || 'not allowed';

const declared = (shape: Shape): Set<string> =>
  new Set(valuesOf(shape, 'properties').flatMap((fields) => (isRecord(fields) ? Object.keys(fields) : [])));

const required = (shape: Shape): Set<string> => new Set(valuesOf(shape, 'required').flatMap(listIn).map(String));

const fieldOf = ({ parts }: Shape, name: string): unknown[] =>
  parts.map((part) => own(part.properties, name) ?? (part.patternProperties ? true : part.additionalProperties));

const tupleOf = (part: Shape['parts'][number]): unknown[] => listIn(part.prefixItems ?? part.items);

const itemOf = ({ parts }: Shape, index: number): unknown[] =>
  parts.map((part) => tupleOf(part)[index] ?? (Array.isArray(part.items) ? part.additionalItems : part.items));

const serious = (gaps: readonly Gap[]): number => gaps.filter(({ kind }) => kind !== 'absent').length;

/** Finds the ways in which a value that fits one schema may fail another. It throws `TooIntricate`. */
export class Comparison {
  readonly #sent: unknown;
  readonly #wanted: unknown;
  readonly #effort = new Effort();
  readonly #numbers = new Map<unknown, number>();
  /** The pairs being compared further up, at which a schema that refers to itself stops. */
  readonly #open = new Set<string>();

  constructor(sent: unknown, wanted: unknown) {
    this.#sent = sent;
    this.#wanted = wanted;
  }

  gaps(): Gap[] {
    return this.#schemas([this.#sent], [this.#wanted], '');
  }

  #numberOf(schema: unknown): number {
    if (!this.#numbers.has(schema)) this.#numbers.set(schema, this.#numbers.size);
    return this.#numbers.get(schema) as number;
  }

  #schemas(sent: readonly unknown[], wanted: readonly unknown[], path: string): Gap[] {
    if (wanted.every((schema) => schema === undefined || schema === true)) return [];
    const pair = [sent, wanted].map((schemas) => schemas.map((schema) => this.#numberOf(schema))).join(' ');
    if (this.#open.has(pair)) return [];
    this.#effort.spend(1 + path.length / 16, this.#open.add(pair).size);
    const offered = shapesOf(sent, this.#sent, this.#effort);
    const allowed = shapesOf(wanted, this.#wanted, this.#effort);
    const types = { sent: typesOf(offered), wanted: typesOf(allowed) };
    const gaps = offered.flatMap((shape): Gap[] => {
      this.#effort.spend(allowed.length);
      const fitting = allowed.filter(({ type }) => isWithin(shape.type, type));
      if (allowed.length === 0) return [{ path, kind: 'unexpected' }];
      if (fitting.length === 0) {
        const onlyNull = shape.type === 'null' && offered.length > 1;
        return [onlyNull ? { path, kind: 'nullable' } : { path, kind: 'type', ...types }];
      }
      return fitting
        .map((other) => this.#shapes(shape, other, path))
        .reduce((best, next) => ((serious(next) - serious(best) || next.length - best.length) < 0 ? next : best));
    });
    this.#open.delete(pair);
    return gaps;
  }

  #shapes(sent: Shape, wanted: Shape, path: string): Gap[] {
    const values = (sent.values?.length ?? 0) + (wanted.values?.length ?? 0);
    this.#effort.spend(5 * (sent.parts.length + wanted.parts.length) + values);
    const is = (type: string): boolean => isWithin(type, sent.type);
    return [
      ...this.#values(sent, wanted, path),
      ...unpromised(sent, wanted, this.#effort).map((rule): Gap => ({ path, kind: 'constraint', wanted: rule })),
      ...(is('object') ? this.#fields(sent, wanted, path) : []),
      ...(is('array') ? this.#items(sent, wanted, path) : []),
    ];
  }

  #values(sent: Shape, wanted: Shape, path: string): Gap[] {
    if (!wanted.values || sent.type === 'null') return [];
    const allowed = new Set(wanted.values.map(canonical));
    const values = sent.values ?? (sent.type === 'boolean' ? [true, false] : undefined);
    const others = values?.map(canonical).filter((value) => !allowed.has(value));
    if (others?.length === 0) return [];
    const shown = others?.slice(0, SHOWN_VALUES).map((value) => value.slice(0, 80));
    return [{ path, kind: 'enum', sent: shown?.join(' or ') ?? `any ${sent.type}` }];
  }

  #fields(sent: Shape, wanted: Shape, path: string): Gap[] {
    const [has, knows, promises, needs] = [declared(sent), declared(wanted), required(sent), required(wanted)];
    const names = new Set([...knows, ...needs, ...has, ...promises]);
    this.#effort.spend(names.size * (sent.parts.length + wanted.parts.length));
    const gaps = [...names].flatMap((name): Gap[] => {
      const at = path ? `${path}.${name}` : name;
      if (!has.has(name) && !promises.has(name)) return [{ path: at, kind: needs.has(name) ? 'missing' : 'absent' }];
      const optional: Gap[] = needs.has(name) && !promises.has(name) ? [{ path: at, kind: 'required' }] : [];
      const dropped: Gap[] = knows.has(name) && !has.has(name) ? [{ path: at, kind: 'absent' }] : [];
      return [...optional, ...dropped, ...this.#schemas(fieldOf(sent, name), fieldOf(wanted, name), at)];
    });
    const others = (shape: Shape): unknown[] => valuesOf(shape, 'additionalProperties');
    return [...gaps, ...this.#schemas(others(sent), others(wanted), path ? `${path}.*` : '*')];
  }

  #items(sent: Shape, wanted: Shape, path: string): Gap[] {
    const length = [...sent.parts, ...wanted.parts].reduce((most, part) => Math.max(most, tupleOf(part).length), 0);
    this.#effort.spend(length * (sent.parts.length + wanted.parts.length));
    return Array.from({ length: length + 1 }, (_, index) =>
      this.#schemas(itemOf(sent, index), itemOf(wanted, index), `${path}[${index < length ? index : ''}]`),
    ).flat();
  }
}
