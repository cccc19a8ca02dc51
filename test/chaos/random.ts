import { hash } from 'node:crypto';

export type Random = ReturnType<typeof seeded>;

/** Each user takes a stream of its own, so that timing cannot change what it draws. */
export function seeded(seed: number, stream: string) {
  let draws = 0;
  const below = (limit: number) => Number.parseInt(hash('md5', `${seed} ${stream} ${draws++}`).slice(0, 8), 16) % limit;
  return {
    below,
    between: (least: number, most: number) => least + below(most - least + 1),
    pick: <Item>(items: readonly Item[]) => items[below(items.length)] as Item,
    shuffle<Item>(items: readonly Item[]) {
      const rest = [...items];
      return items.flatMap(() => rest.splice(below(rest.length), 1));
    },
  };
}
