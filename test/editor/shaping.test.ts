import { expect } from 'vitest';
import { edges, external } from '../flows/support.ts';
import { it, screenshot, seriousViolations } from '../support/browser.ts';

it('shows what a join holds, and offers the nodes that feed it', async ({ deploy, page, visit }) => {
  const sources = ['orders', 'payments'].map((from) => ({ from, key: 'body.id' }));
  const network = await deploy({
    nodes: {
      ...{ orders: external, payments: external, out: external },
      pair: { type: 'join', sources, timeout: '1h' },
      price: { type: 'map', set: { due: 'body.orders.total - body.payments.amount' }, remove: ['payments.card'] },
      trouble: { type: 'events', types: ['edge.halted'] },
    },
    edges: edges('orders pair', 'payments pair', 'pair price', 'price out', 'trouble out'),
  });
  await network.sendFrom('orders', ['{"id":1}', '{"id":2}']);
  const panel = page.getByRole('complementary', { name: 'Inspector' });
  await visit('networks/main/nodes/pair');
  await panel.locator('.node-activity dl div', { hasText: /^Held2$/ }).waitFor();
  const choices = panel.getByLabel('From', { exact: true }).first().locator('option');
  expect(await choices.allTextContents()).toEqual(['Not set', 'orders', 'payments']);
  await screenshot(page, 'shaping-join');
  expect(await seriousViolations(page)).toEqual([]);

  await visit('networks/main/nodes/price');
  await panel.getByLabel('Where', { exact: true }).fill('total > 1');
  await panel.getByText('An expression knows nothing called "total".').waitFor();
  await screenshot(page, 'shaping-map');
});
