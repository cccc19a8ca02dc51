import { expect, it } from 'vitest';
import { Suspects } from './suspects.ts';
import { Turns } from './turns.ts';

it('makes no one wait who is alone, and lets a newcomer pass a long line', async () => {
  const turns = new Turns();
  expect([turns.take('a'), turns.take('a')]).toEqual([undefined, undefined]);
  const served = [];
  await Promise.all([...`b${'a'.repeat(50)}c`].map((tenant) => turns.take(tenant).then(() => served.push(tenant))));
  expect(served).toHaveLength(52);
  expect(served.indexOf('c')).toBeLessThan(3);
});

it("holds a suspect behind its own tenant's, but not for ever behind another's", async () => {
  const suspects = new Suspects();
  const [slow, other, ran] = [{}, {}, []];
  void suspects.alone(slow, () => new Promise(() => {}));
  void suspects.alone(slow, async () => ran.push('slow'));
  await suspects.alone(other, async () => ran.push('other'));
  expect(ran).toEqual(['other']);
});
