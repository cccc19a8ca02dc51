import { stat } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { it, screenshot, seriousViolations } from '../support/browser.ts';
import { canvasOf } from '../support/canvas.ts';
import { chain, processor } from '../support/fixtures.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const picky = processor(`export default (message, context) => {
  context.log('saw ' + message.body);
  if (message.body.startsWith('bad')) throw new Error('refused ' + message.body);
  return message.body;
};`);
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).last().click();

it('peeks, skips, purges and tails an edge, through a lost connection', async ({ page, visit, deploy, server }) => {
  const network = await deploy(chain(picky, { retry: { attempts: 1 }, onExhausted: 'halt' }));
  const edge = () => network.edge('intake', 'step1');
  await network.send({ body: `bad ${MARKUP}`, group: MARKUP, attributes: { note: MARKUP } }, 'good');
  await visit('networks/main/edges/intake/step1');
  const panel = page.getByRole('complementary', { name: 'Inspector' });
  await panel.getByText('Halted', { exact: true }).waitFor();
  await panel.getByText(`refused bad ${MARKUP}`).waitFor();
  await expect.poll(() => canvasOf(page).label('intake', 'step1').textContent()).toMatch(/^Halted.* old2 queued$/);
  await panel.getByText(`group: ${MARKUP}`).waitFor();
  expect(await page.locator('img[src=x]').count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);
  await screenshot(page, 'edge-halted');
  await press(page, 'Skip');
  expect(await network.receive(1)).toEqual(['good']);

  await press(page, 'Pause');
  await panel.getByText('Paused', { exact: true }).waitFor();
  await network.send('€'.repeat(100_000));
  await panel.getByText('The first 4 KiB of 293 KiB').waitFor();
  expect(await panel.locator('pre').textContent()).toBe('€'.repeat(1365));
  await screenshot(page, 'edge-spilled');
  const [download] = await Promise.all([page.waitForEvent('download'), panel.getByText('Download').click()]);
  expect((await stat(await download.path())).size).toBe(300_000);
  await press(page, 'Purge');
  await page.getByRole('dialog').getByRole('button', { name: 'Purge' }).click();
  await expect.poll(edge).toMatchObject({ depth: 0, deadLetters: 1 });
  await press(page, 'Resume');

  await page.getByRole('tab', { name: 'Tail' }).click();
  await panel.getByText('Listening').waitFor();
  await network.send('before');
  await panel.getByText('before', { exact: true }).waitFor();
  await server.kill('SIGTERM');
  await page.getByText('Connection lost').waitFor();
  await server.restart();
  await page.getByText('Connection lost').waitFor({ state: 'detached' });
  await page.getByText('Reconnecting', { exact: true }).waitFor({ state: 'detached' });
  await network.send('after');
  await expect.poll(() => panel.locator('pre').allTextContents(), { timeout: 15_000 }).toEqual(['after', 'before']);
}, 120_000);

it('edits, replays and deletes dead letters, and shows logs, all as text', async ({ page, visit, deploy }) => {
  const network = await deploy(chain(picky, { retry: { attempts: 1 } }));
  await visit('networks/main/dead-letters');
  await page.getByText('No dead letters').waitFor();
  await network.send(`bad ${MARKUP}\r\nend`, 'bad two', 'bad three', 'bad four');
  await page.getByRole('link', { name: 'refused bad four' }).waitFor();
  await page.getByRole('link', { name: MARKUP }).click();
  await page.getByRole('link', { name: 'Open step1, line 3' }).waitFor();
  expect(await page.locator('img[src=x]').count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);
  await screenshot(page, 'dead-letters');
  await press(page, 'Edit');
  await page.getByLabel('Body').fill('mended\nend');
  await press(page, 'Save');
  await press(page, 'Replay');
  expect(await network.receive(1)).toEqual(['mended\r\nend']);

  await page.getByRole('link', { name: 'refused bad two' }).click();
  await page.getByRole('link', { name: 'Open step1, line 3' }).click();
  await page.getByRole('tab', { name: 'Logs' }).click();
  await page.getByText(`saw bad ${MARKUP}`).waitFor();
  await network.send('live');
  await page.getByText('saw live', { exact: true }).waitFor();
  expect(await page.locator('img[src=x]').count()).toBe(0);
  await screenshot(page, 'node-logs');

  await network.redeploy(chain(processor('export default (message) => message.body;')));
  await page.getByRole('link', { name: /^Dead letters/ }).click();
  const tick = (body: string) => page.getByRole('row', { name: body }).getByRole('checkbox').check();
  await tick('bad two');
  await press(page, 'Delete 1 selected');
  await press(page, 'Delete');
  await page.getByRole('row', { name: 'bad two' }).waitFor({ state: 'detached' });
  await tick('bad four');
  await press(page, 'Replay 1 selected');
  await press(page, 'Replay all');
  expect(await network.receive(3)).toEqual(['live', 'bad four', 'bad three']);
  await page.getByText('No dead letters').waitFor();
}, 120_000);
