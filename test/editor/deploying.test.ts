import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { it, screenshot, seriousViolations } from '../support/browser.ts';
import { chain, ok, processor } from '../support/fixtures.ts';

const code = (result: string) => `export default (message) => {\n  const word = ${result};\n  return word;\n};\n`;
const button = (page: Page, name: string) => page.getByRole('dialog').last().getByRole('button', { name, exact: true });
const review = (page: Page) => page.getByRole('button', { name: 'Deploy', exact: true }).click();

async function choose(page: Page, name: string) {
  await page.getByRole('button', { name: 'Network actions' }).click();
  await page.getByRole('menuitem', { name }).click();
}

async function importText(page: Page, text: string) {
  await choose(page, 'Import');
  await page.getByLabel('YAML or JSON').fill(text);
  await button(page, 'Import').click();
}

it('shows the second of two tabs the conflict, loses none of its work, and rolls back (field case 20)', async ({
  page,
  visit,
  deploy,
}) => {
  const original = chain(processor(code("'old'")));
  const network = await deploy(original);
  await visit('networks/main');
  const second = await page.context().newPage();
  await second.goto(page.url());
  await choose(second, 'Network settings');
  await second.getByRole('dialog').getByLabel('Description').fill('<img src=x> mine');
  await button(second, 'Done').click();

  const theirs = chain(processor(code("'new'")));
  await importText(page, JSON.stringify(theirs));
  await review(page);
  await page.locator('ins').waitFor();
  expect(await page.locator('del, ins').allTextContents()).toEqual([
    "-  const word = 'old';",
    "+  const word = 'new';",
  ]);
  await button(page, 'Deploy').click();
  await page.getByText('Deployed version 2.').waitFor();

  await second.reload();
  await review(second);
  await second.getByText('Version 2 was deployed while you were editing').waitFor();
  expect(await second.locator('ins').allTextContents()).toEqual(["+  const word = 'new';", '+<img src=x> mine']);
  expect(await seriousViolations(second)).toEqual([]);
  await screenshot(second, 'deploy-conflict');
  await button(second, 'Merge and review').click();

  await network.redeploy({ ...theirs, maxHops: 7 });
  await button(second, 'Deploy').click();
  await second.getByText('Version 3 was deployed while you were editing').waitFor();
  await button(second, 'Merge and review').click();
  await button(second, 'Deploy').click();
  await second.getByText('Deployed version 4.').waitFor();
  expect(await ok(network.get())).toMatchObject({ ...theirs, maxHops: 7, description: '<img src=x> mine' });
  await second.close();

  await page.getByRole('link', { name: 'History' }).click();
  await page.getByRole('heading', { name: 'Version 4' }).waitFor();
  await page.getByRole('link', { name: 'Version 1' }).click();
  await page.getByText('The first version').waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await screenshot(page, 'history');
  await page.getByRole('button', { name: 'Roll back to this' }).click();
  await button(page, 'Roll back').click();
  await page.getByText('v5', { exact: true }).waitFor();
  expect(await ok(network.get())).toEqual(original);
}, 120_000);

it('imports and exports whole files, leads to problems, and asks before it drops a backlog', async ({
  page,
  visit,
  deploy,
}) => {
  const network = await deploy(chain());
  await network.send('one', 'two');
  await visit('networks/main/edges/intake/out');
  await page.getByRole('tab', { name: 'Settings' }).click();
  await page.getByRole('textbox', { name: 'Lanes' }).fill('0');
  await page.getByRole('button', { name: '1 problem', exact: true }).waitFor();
  await screenshot(page, 'edge-settings');
  await page.getByRole('link', { name: 'History' }).click();
  await page.getByRole('button', { name: '1 problem', exact: true }).click();
  await screenshot(page, 'problems');
  await page.getByRole('button', { name: /edges\[0\]\.lanes/ }).click();
  expect(await page.getByRole('textbox', { name: 'Lanes' }).inputValue()).toBe('0');
  await choose(page, 'Discard draft');
  await button(page, 'Discard').click();
  await page.getByRole('button', { name: '1 problem', exact: true }).waitFor({ state: 'detached' });

  await importText(page, 'nodes:\n  a: { type: external }\n  b: { type: extrnal }\n');
  await page.getByText('nodes.b.type, line 3').waitFor();
  await screenshot(page, 'import');
  await page.getByLabel('YAML or JSON').fill('nodes:\n  a: { type: external }\n  a: { type: external }\n');
  await button(page, 'Import').click();
  await page
    .getByRole('dialog')
    .getByText(/line 3/i)
    .first()
    .waitFor();
  const demo = (await readFile('examples/demo.yaml', 'utf8')).replace(/^name: .*/m, 'name: main');
  const buffer = Buffer.from(`\uFEFF${demo.replaceAll('\n', '\r\n')}`);
  await page.getByLabel('File', { exact: true }).setInputFiles({ name: 'a.yaml', mimeType: 'text/yaml', buffer });
  await expect.poll(() => page.getByLabel('YAML or JSON').inputValue()).toBe(demo);
  await button(page, 'Import').click();

  await review(page);
  await page.getByText('2 messages on intake → out').waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await screenshot(page, 'deploy');
  await button(page, 'Deploy').click();
  await page.getByText('Drop these messages?').waitFor();
  await page.keyboard.press('Escape');
  expect((await network.edge()).depth).toBe(2);
  await button(page, 'Deploy').click();
  await page.getByRole('button', { name: 'Drop messages' }).click();
  await page.getByText('Deployed version 2.').waitFor();

  const [download] = await Promise.all([page.waitForEvent('download'), choose(page, 'Export')]);
  await network.redeploy(demo);
  expect(await readFile(await download.path(), 'utf8')).toBe(await ok(network.get('', { accept: 'application/yaml' })));

  await choose(page, 'Pause network');
  await expect.poll(async () => (await network.status()).state).toBe('paused');
  await network.redeploy(chain(), '?discard=true');
  await choose(page, 'Resume network');
  await expect.poll(async () => (await network.status()).state).toBe('running');
  await network.send('three');
  await choose(page, 'Delete network');
  await button(page, 'Delete').click();
  await page.getByRole('button', { name: 'Drop messages' }).click();
  await page.waitForURL(/networks$/);
  expect((await network.get()).status).toBe(404);
}, 120_000);
