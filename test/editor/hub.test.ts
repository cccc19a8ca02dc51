import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished } from 'vitest';
import { it as base, screenshot, seriousViolations, signIn } from '../support/browser.ts';
import { chain, ok } from '../support/fixtures.ts';
import { spawnServer } from '../support/server.ts';
import { fillHub } from './hub-history.ts';

const it = base.extend({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const server = await spawnServer({ allowEgress: ['127.0.0.0/8'], args: ['--sample-every', '1s'] });
      await use(server);
      await server.stop();
    },
    { scope: 'file' },
  ],
});

/** It refuses its first request. */
async function startReceiver() {
  const requests: { headers: IncomingHttpHeaders; body: string }[] = [];
  const receiver = createServer(async (request, response) => {
    const count = requests.push({ headers: request.headers, body: await text(request) });
    response.writeHead(count === 1 ? 500 : 204).end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void receiver.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/events` };
}

it('shows runs, charts, lineage, quality, contracts, budgets and webhooks', { timeout: 180_000 }, async ({
  page,
  visit,
  server,
  tenant,
}) => {
  const dialog = page.getByRole('dialog');
  const press = (name: string) => page.getByRole('button', { name, exact: true }).last().click();
  const open = (name: string) => page.getByRole('navigation', { name: 'Hub' }).getByRole('link', { name }).click();
  const panel = (name: string) => page.getByRole('region', { name, exact: true });
  const filter = async (label: string, value: string) => {
    await page.getByRole('combobox', { name: label, exact: true }).fill(value);
    await page.keyboard.press('Enter');
  };
  const eventually = <Value>(read: () => Value) => expect.poll(read, { timeout: 30_000 });
  const look = async (name: string) => {
    await screenshot(page, `hub-${name}`);
    expect(await seriousViolations(page)).toEqual([]);
  };

  await page.getByRole('link', { name: 'Hub' }).click();
  await page.getByText('No runs yet').waitFor();
  await fillHub(tenant);
  const runs = page.getByRole('table', { name: 'Runs' }).getByRole('link');
  await eventually(() => runs.count()).toBe(7);
  await look('runs');

  await open('Budgets');
  await press('New budget');
  await dialog.getByLabel('Name').fill('strict');
  for (const [label, value] of Object.entries({ lag: '100', throughput: '0', retries: '1', recovery: '30000' }))
    await dialog.getByLabel(label).fill(value);
  await press('Save');
  await page.getByRole('cell', { name: '≤ 100 ms' }).waitFor();
  const network = await tenant.deploy({ ...chain(), slo: 'strict' }, 'checkout');
  await tenant.deploy({ ...chain(), slo: 'standard' }, 'returns');
  await network.send('one', 'two', 'three');
  await panel('checkout').getByText('is above maxLagMs 100').waitFor();
  await look('budgets');
  await network.receive(3);
  await panel('checkout').getByText('Within budget').waitFor();

  const receiver = await startReceiver();
  await open('Webhooks');
  await press('New webhook');
  await dialog.getByLabel('URL').fill(receiver.url);
  await look('webhook-new');
  await press('Subscribe');
  const secret = await dialog.getByText('whsec_').innerText();
  await press('Done');

  await open('Runs');
  await page.getByLabel('State').selectOption('Failed');
  await filter('Run', '<b>run</b> 7/a?x=1');
  await page.reload();
  await eventually(() => runs.allInnerTexts()).toEqual(['export <b>run</b> 7/a?x=1']);
  await runs.click();
  const timeline = () => panel('Timeline').locator('strong').allInnerTexts();
  await eventually(timeline).toEqual(['Running', 'Checkpoint in extract', 'Failure in load', 'Failed']);
  expect(await panel('Recovery').getByRole('definition').allInnerTexts()).toEqual([
    'extract',
    '{"offset":42000}',
    'load',
    'The warehouse refused the login.',
    '0',
  ]);
  await press('Resume');
  await eventually(timeline).toContain('Retrying');
  const [{ key }] = (await ok(tenant.get('/hub/runs?pipeline=export'))).items;
  await ok(tenant.post('/hub/transitions', { key, state: 'FAILED', reason: 'Still refused.' }));
  await page.getByRole('button', { name: 'Restart' }).waitFor();
  await look('run-failed');
  await press('Restart');
  await dialog.getByRole('button', { name: 'Restart' }).click();
  await eventually(timeline).not.toContain('Checkpoint in extract');
  await press('Cancel run');
  await dialog.getByRole('button', { name: 'Cancel run' }).click();
  await eventually(timeline).toContain('Cancelled');

  await visit('hub/runs');
  await page.getByRole('link', { name: 'run-001' }).click();
  await panel('Latest metrics').getByText('150,000').waitFor();
  await panel('Quality').getByText('99,500 of 100,000').waitFor();
  await look('run');

  await open('Metrics');
  const chart = page.getByRole('slider', { name: 'records.processed' });
  await chart.press('ArrowLeft');
  expect(await chart.getAttribute('aria-valuetext')).toMatch(/daily-ingest · orders · prod 142,300$/);
  await chart.press('Home');
  await panel('records.processed').getByText('118,200').waitFor();
  await look('metrics');
  await page.getByLabel('Time range').selectOption('24 hours');
  await press('Earlier');
  await panel('records.processed').getByText('142,300').waitFor();
  await panel('records.processed').getByRole('button', { name: 'Show as a table' }).click();
  expect(await page.getByRole('cell').allInnerTexts()).toEqual([expect.any(String), expect.any(String), '142,300']);

  await open('Traffic');
  await page.getByRole('slider', { name: 'Lag' }).waitFor();
  await look('traffic');

  await open('Lineage');
  const boxes = page.getByRole('navigation', { name: 'Lineage graph' }).getByRole('link');
  const drawn = async () => (await boxes.evaluateAll((all: HTMLElement[]) => all.map(({ title }) => title))).sort();
  await boxes.getByText('enriched-orders').click();
  await page.getByLabel('Direction').waitFor();
  await eventually(() => boxes.count()).toBe(5);
  await look('lineage');
  await page.getByLabel('Direction').selectOption('forward');
  await eventually(drawn).toEqual(['enriched-orders', 'forecast', 'revenue']);
  await page.getByRole('link', { name: 'gross' }).first().click();
  await page.getByLabel('Direction').selectOption('backward');
  await eventually(drawn).toEqual(['amount of raw-orders', 'gross of revenue', 'total_amount of enriched-orders']);
  await look('lineage-field');

  await open('Quality');
  await panel('orders').getByText('Threshold 98%').waitFor();
  await panel('By rule').getByText('99.55%').waitFor();
  await look('quality');
  await page.getByRole('link', { name: 'Score below 98%' }).click();
  await panel('Changes from version 1').getByText('1 breaking change').waitFor();
  expect((await page.locator('ins').allInnerTexts()).join()).toContain('"currency"');
  await look('contract');
  await open('Contracts');
  await page.getByRole('table', { name: 'Contracts' }).getByText('Breaking').waitFor();
  await look('contracts');

  await open('Webhooks');
  await page.getByRole('link', { name: receiver.url }).waitFor();
  await look('webhooks');
  await page.getByRole('link', { name: receiver.url }).click();
  const outcomes = () => page.getByRole('table', { name: 'Deliveries' }).locator('.badge').allInnerTexts();
  await eventually(outcomes).toEqual(['Delivered', 'Delivered', 'Delivered', 'Delivered', 'Failed']);
  const signed = receiver.requests.map(({ body, headers }) =>
    new Webhook(secret).verify(body, headers as Record<string, string>),
  );
  expect(signed.at(-1)).toMatchObject({ type: 'state.transition', data: { key, to: 'CANCELLED' } });
  await look('webhook');
  await press('Delete');
  await dialog.getByRole('button', { name: 'Delete' }).click();
  await page.getByText('No webhooks').waitFor();

  const reader = await ok(tenant.post('/keys', { name: 'reader', role: 'read_only' }));
  await press('Sign out');
  await signIn(page, server.url, reader.key);
  await visit('hub/budgets');
  await page.getByRole('cell', { name: 'strict' }).waitFor();
  expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
  expect(await page.getByRole('link', { name: 'Webhooks' }).count()).toBe(0);
  await open('Trace search');
  await page.waitForURL(/\/traces$/);
});
