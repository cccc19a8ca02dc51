import { expect, it } from 'vitest';
import { Ledger } from './ledger.ts';
import { makeOrder, ORDER_BYTES } from './orders.ts';

const [first, second] = [makeOrder(0), makeOrder(1)];

function deliver(destination: 'review' | 'ship', bodies: string[]) {
  const ledger = new Ledger();
  for (const order of [first, second]) ledger.sent(order, 0, performance.now());
  for (const body of bodies) ledger.receive(destination, body);
  return ledger.drained();
}

it('makes orders of the stated size', () => {
  for (const id of [0, 76, 9_999_999]) expect(Buffer.byteLength(makeOrder(id).body)).toBe(ORDER_BYTES);
});

it('times right outputs, and refuses repeated, wrong, misrouted and reordered ones', async () => {
  expect(await deliver('ship', [first.priced, second.priced])).toHaveLength(2);
  await expect(deliver('ship', [first.priced, first.priced])).rejects.toThrow('repeated');
  await expect(deliver('ship', [first.body])).rejects.toThrow('is not');
  await expect(deliver('review', [first.priced])).rejects.toThrow('wrong route');
  await expect(deliver('ship', [second.priced, first.priced])).rejects.toThrow('out of order');
});
