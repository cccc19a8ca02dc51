import { expect, it } from 'vitest';
import { Suspects } from './suspects.ts';
import { Turns } from './turns.ts';

const taker = (id) => ({ tenant: { id }, scripts: 0 });

it('makes no one wait who is alone, and lets a newcomer pass a long line', async () => {
  const turns = new Turns();
  expect([turns.take(taker('a')), turns.take(taker('a'))]).toEqual([undefined, undefined]);
  const served = [];
  await Promise.all(
    [...`b${'a'.repeat(50)}c`].map((tenant) => turns.take(taker(tenant)).then(() => served.push(tenant))),
  );
  expect(served).toHaveLength(52);
  expect(served.indexOf('c')).toBeLessThan(3);
});

it('lets a light tenant pass a heavy one whose scripts are still with Redis, and starves neither', async () => {
  const turns = new Turns();
  const [light, heavy, served] = [taker('light'), { ...taker('heavy'), scripts: 1 }, []];
  turns.take(light);
  const work = async (who, ms) => {
    await turns.take(who);
    served.push(who.tenant.id);
    for (const until = performance.now() + ms; performance.now() < until; );
  };
  const first = Promise.all(Array.from({ length: 5 }, () => work(heavy, 15)));
  const rest = [work(heavy, 0), work(heavy, 0)];
  await first;
  await Promise.all([...rest, work(light, 0)]);
  expect(served).toHaveLength(8);
  expect(served.at(-1)).toBe('heavy');
});

it("holds a suspect behind its own tenant's, but not for ever behind another's", async () => {
  const suspects = new Suspects();
  const [slow, other, ran] = [{}, {}, []];
  void suspects.alone(slow, () => new Promise(() => {}));
  void suspects.alone(slow, async () => ran.push('slow'));
  await suspects.alone(other, async () => ran.push('other'));
  expect(ran).toEqual(['other']);
});
