import { everyItem, type Page, type PageRequest } from '@millrace/client';
import { Option } from 'commander';
import { positiveNumber } from './flags.ts';
import { notice, print, printJson, tableLines } from './terminal.ts';

const LARGEST_PAGE = 1000;

export interface ListFlags {
  limit?: number;
  json?: boolean;
}

type List<Item> = (page: PageRequest) => Promise<Page<Item>>;

/** Headings, each with how to fill its column. */
type Columns<Item> = Record<string, (item: Item) => string | number | null | undefined>;

export const limitOption = (limit: number): Option =>
  new Option('--limit <count>', 'show at most this many').argParser(positiveNumber).default(limit);

/** Says so when `limit` leaves some out. */
export async function* firstItems<Item>(list: List<Item>, limit = Number.POSITIVE_INFINITY): AsyncGenerator<Item> {
  let count = 0;
  for await (const item of everyItem((page) => list({ ...page, limit: Math.min(limit + 1, LARGEST_PAGE) }))) {
    if (++count > limit) return notice(`There are more than these ${limit}. Raise --limit to see them.`);
    yield item;
  }
}

export async function printList<Item>(list: List<Item>, flags: ListFlags, columns: Columns<Item>): Promise<void> {
  const rows = [];
  for await (const item of firstItems(list, flags.limit)) {
    if (flags.json) await printJson(item);
    else rows.push(Object.values(columns).map((cell) => cell(item)));
  }
  if (flags.json) return;
  for (const line of tableLines(Object.keys(columns), rows)) await print(line);
}
