import type { Page, PageRequest } from '@millrace/engine';

/** A page of a list that is short enough to be read whole, in the order of `keyOf`, which is unique. */
export function pageBy<Item>(all: Item[], keyOf: (item: Item) => string, request: PageRequest): Page<Item> {
  const { limit = 100, cursor = '' } = request;
  const rest = all.filter((item) => keyOf(item) > cursor).sort((one, other) => (keyOf(one) < keyOf(other) ? -1 : 1));
  const last = rest.length > limit ? rest[limit - 1] : undefined;
  return { items: rest.slice(0, limit), next: last === undefined ? null : keyOf(last) };
}
