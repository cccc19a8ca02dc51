import type { Connection } from './fields.ts';
import type { Wire } from './wire.ts';

/** Types that are read, written and compared alike. `datetime` has no zone, and `instant` has one. */
export type Kind =
  | 'integer'
  | 'decimal'
  | 'float'
  | 'bit'
  | 'date'
  | 'datetime'
  | 'instant'
  | 'binary'
  | 'json'
  | 'array'
  | 'geometry'
  | 'choice'
  | 'text';

export interface Column {
  readonly name: string;
  readonly kind: Kind;
}

/** Never a number or a `Date`, which would round. */
export type Parameter = string | Buffer | null;

export interface TableShape {
  readonly columns: readonly Column[];
  /** The columns of each unique index. */
  readonly keys: readonly (readonly string[])[];
}

/** One logged-in connection. */
export interface Session {
  /** The most that a statement's values may take. */
  readonly statementBytes: number;
  begin(access: 'READ ONLY' | 'READ WRITE'): Promise<void>;
  end(how: 'COMMIT' | 'ROLLBACK'): Promise<void>;
  /** Runs exactly one statement. */
  query(sql: string, parameters?: readonly Parameter[]): Promise<{ columns: Column[]; rows: unknown[][] }>;
  /** `table` is quoted. It needs no right to read the rows. */
  shapeOf(table: string): Promise<TableShape>;
  /** Says goodbye, which keeps the server from logging a broken connection. */
  quit(): void;
}

export interface TlsSettings {
  readonly rejectUnauthorized: boolean;
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

/** What a server's error is about. Only `row` is a message's fault. */
export type Blame = 'row' | 'login' | 'schema' | 'other';

/** All that differs between databases. */
export interface Dialect {
  readonly port: number;
  /** Whether `(a, b) > (x, y)` can use an index. */
  readonly comparesRows: boolean;
  open(wire: Wire, connection: Connection, tls?: TlsSettings): Promise<Session>;
  quote(name: string): string;
  /** `position` is from 1. */
  placeholder(position: number): string;
  /** The placeholder of `value`, in the form that compares exactly with such a column. */
  comparable(placeholder: string, kind: Kind, value: string): string;
  /** What to select so that `json` can read a column. */
  selected(column: string, kind: Kind): string;
  /** A selected value that is not null, as JSON text. */
  json(value: unknown, kind: Kind): string;
  /** What follows an INSERT to make it an upsert. The names are quoted. */
  onConflict(key: readonly string[], others: readonly string[]): string;
  /** Undefined unless the server sent the error. */
  blame(error: Error): Blame | undefined;
}

export const quoteTable = (dialect: Dialect, table: string): string => table.split('.').map(dialect.quote).join('.');

/** Gathers a statement's parameters. Call `add` in the order of the text. */
export class Parameters {
  readonly values: Parameter[] = [];
  readonly #dialect: Dialect;

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
  }

  add(value: Parameter): string {
    return this.#dialect.placeholder(this.values.push(value));
  }
}

/** Pairs of an index and a column, as the columns of each index. */
export function keysFrom(pairs: readonly (readonly unknown[])[]): string[][] {
  const keys = new Map<unknown, string[]>();
  for (const [index, column] of pairs) keys.set(index, [...(keys.get(index) ?? []), String(column)]);
  return [...keys.values()];
}
