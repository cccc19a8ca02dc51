import type { Page, PageRequest } from '@millrace/engine/wire';
import { type DependencyList, type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { type Load, useLoad } from './use-load.ts';

export interface Column<Row> {
  title: string;
  align?: 'right';
  cell(row: Row): ReactNode;
}

export function Table<Row>({
  label,
  columns,
  rows,
  rowKey,
}: {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey(row: Row): string | number;
}): ReactNode {
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ title, align }) => (
            <th key={title} data-align={align}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={rowKey(row)}>
            {columns.map(({ title, align, cell }) => (
              <td key={title} data-align={align}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** One page of a list at a time. Render `pager` under it. To start over for another list, give the component a new `key`. */
export function usePages<Item>(
  list: (page: PageRequest) => Promise<Page<Item>>,
  inputs: DependencyList,
): Load<Page<Item>> & { pager: ReactNode } {
  const [cursors, setCursors] = useState<string[]>([]);
  const load = useLoad(() => list({ limit: 50, cursor: cursors.at(-1) }), [...inputs, cursors]);
  const next = load.data?.next;
  const pager = (cursors.length > 0 || next) && (
    <nav className="row pager" aria-label="Pages">
      <Button disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
        Previous
      </Button>
      <Button disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
        Next
      </Button>
    </nav>
  );
  return { ...load, pager };
}
