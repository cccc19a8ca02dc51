// Usage: npx vitest bench --run nodes.bench. One call is 1,000 messages, so `hz` is thousands of messages a second.
import { createSandbox } from '@millrace/engine';
import { nodeTypes } from '@millrace/nodes';
import { bench } from 'vitest';
import { batchOf, drainBatch } from '../support/batch.ts';

const ORDER_BYTES = 280;

function order(id) {
  const items = [19.99, 45.5, id % 200].map((price, index) => ({ sku: `SKU-${index}`, qty: 1 + (id % 3), price }));
  const fields = { id, customer: `customer-${id}`, placedAt: '2026-01-02T03:04:05Z', items, total: id % 400, note: '' };
  return JSON.stringify({ ...fields, note: 'x'.repeat(ORDER_BYTES - JSON.stringify(fields).length) });
}

const routes = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, bit) => [1n << BigInt(bit), [`n${bit}`]]));
const oneOf = (count) => ({
  type: 'router',
  code: `export default (message) => 1n << BigInt(message.json().id % ${count})`,
  routes: routes(count),
});

const nodes = {
  'pass on': { type: 'processor', code: 'export default (message) => message' },
  price: {
    type: 'processor',
    code: `export default function (message) {
      const order = message.json();
      return { ...order, total: order.items.reduce((sum, item) => sum + item.qty * item.price, 0) };
    }`,
  },
  'triage by code': {
    type: 'router',
    code: 'export default (message) => (message.json().total >= 200 ? 0b01 : 0b10)',
    routes: routes(2),
  },
  'triage by bits': {
    type: 'router',
    bits: [
      { path: 'total', gte: 200 },
      { path: 'total', lt: 200 },
    ],
    routes: routes(2),
  },
  '2 routes': oneOf(2),
  '1,000 routes': oneOf(1000),
};

const place = { sandbox: createSandbox({ threads: 1 }), tenant: 'bench', network: 'orders', userConfig: {} };
const batches = [0, 500].map((first) => batchOf(Array.from({ length: 500 }, (_, index) => order(first + index))));

for (const [node, { type, ...fields }] of Object.entries(nodes)) {
  const nodeType = nodeTypes.get(type);
  const { process } = nodeType.start(nodeType.config.parse(fields), { ...place, node });
  const run = async () => {
    for (const batch of batches) {
      const { error } = await drainBatch(process, batch);
      if (error) throw error;
    }
  };
  bench(node, run, { warmupIterations: 20, time: 2000 });
}
