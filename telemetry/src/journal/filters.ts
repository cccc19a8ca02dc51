import type { Page, TimeQuery } from '@millrace/engine';
import type { Index, Journal } from './journal.ts';

type Values<Field extends string> = Readonly<Partial<Record<Field, string>>>;

export interface Filtering<Field extends string> {
  /** Every combination of these has an index, so a page costs the same however much is stored. */
  readonly combined: readonly Field[];
  /** Each of these has one index, which is used whenever it is asked for. The narrowest comes first. */
  readonly single: readonly Field[];
  /** These are only compared. */
  readonly compared: readonly Field[];
}

export function indexesOf<Field extends string>({ combined, single }: Filtering<Field>, of: Values<Field>): Index[] {
  const given = (field: Field): boolean => of[field] !== undefined;
  const combinations: Index[] = [{}];
  for (const field of combined.filter(given))
    combinations.push(...combinations.map((index) => ({ ...index, [field]: of[field] })));
  return [...combinations, ...single.filter(given).map((field) => ({ [field]: of[field] }))];
}

export function filteredPage<Field extends string, Value>(
  journal: Journal,
  kind: string,
  { combined, single, compared }: Filtering<Field>,
  query: TimeQuery & Values<Field>,
  valuesOf: (value: Value) => Values<Field>,
): Promise<Page<Value>> {
  const wanted: Values<Field> = query;
  const asked = [...combined, ...single, ...compared].filter((field) => wanted[field] !== undefined);
  const narrow = single.find((field) => asked.includes(field));
  const index = Object.fromEntries((narrow ? [narrow] : combined).map((field) => [field, wanted[field]]));
  return journal.page<Value>(kind, index, query, (value) => {
    const values = valuesOf(value);
    return asked.every((field) => values[field] === wanted[field]);
  });
}
