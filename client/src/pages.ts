import type { Page, PageRequest } from '@millrace/engine/wire';

/** Every item of a list, a page at a time: `for await (const letter of everyItem(network.deadLetters.list))`. */
export async function* everyItem<Item>(list: (page: PageRequest) => Promise<Page<Item>>): AsyncGenerator<Item> {
  let cursor: string | undefined;
  do {
    const page = await list({ cursor });
    yield* page.items;
    cursor = page.next ?? undefined;
  } while (cursor !== undefined);
}
