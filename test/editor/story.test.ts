import { createClient } from '@millrace/client';
import type { Locator } from 'playwright-core';
import { expect } from 'vitest';
import { it, screenshot, seriousViolations } from '../support/browser.ts';
import { canvasOf } from '../support/canvas.ts';

const ORDER = 'export default () => ({ total: 250 })';
const BROKEN = 'export default (message) => message.order.total';
const MENDED = 'export default (message) => ({ total: 5, tick: message.json().scheduledAt })';

it('goes from an empty canvas to a replayed dead letter, by mouse and keyboard alone', async ({
  visitor: page,
  server,
  tenant,
}) => {
  const { keyboard, mouse } = page;
  const { node, input, output, label, wires, drag, choose } = canvasOf(page);
  const inspector = page.getByRole('complementary', { name: 'Inspector' });
  const press = (name: string) => page.getByRole('button', { name, exact: true }).last().click();
  const open = async (name: string) => {
    await keyboard.press('ControlOrMeta+k');
    await choose(name);
    await inspector.getByRole('heading', { name, exact: true }).waitFor();
  };
  const retype = async (field: Locator, text: string) => {
    await field.click();
    await keyboard.press('ControlOrMeta+a');
    await keyboard.type(text);
  };
  const rename = async (before: string, after: string) => {
    await inspector.getByRole('heading', { name: before, exact: true }).waitFor();
    await retype(inspector.getByLabel('Name', { exact: true }), after);
    await keyboard.press('Enter');
    await inspector.getByRole('heading', { name: after, exact: true }).waitFor();
  };
  const writeCode = (code: string) => retype(inspector.locator('.cm-content'), code);
  const fit = async () => {
    await press('Close the inspector');
    await press('Fit to view');
  };
  const look = async (name: string) => {
    await screenshot(page, `story-${name}`);
    expect(await seriousViolations(page)).toEqual([]);
  };
  const deploy = async (version: number) => {
    await keyboard.press('ControlOrMeta+s');
    await page.getByRole('dialog').getByRole('button', { name: 'Deploy', exact: true }).click();
    await page.getByText(`v${version}`, { exact: true }).waitFor();
  };
  const takeNext = async (name: string, body: string) => {
    await open(name);
    await inspector.getByRole('tab', { name: 'Send and receive' }).click();
    await inspector.getByText(/^[1-9]\d* messages? waiting/).waitFor();
    await press('Take the next');
    await inspector.getByRole('region', { name: 'Receive' }).getByText(body).waitFor();
  };

  const link = await createClient({ url: server.url, key: tenant.key }).signInLink({ tenant: tenant.name });
  await page.goto(link.url);
  await press('New network');
  await retype(page.getByLabel('Name'), 'shop');
  await keyboard.press('Enter');
  await page.getByText('An empty canvas').waitFor();
  await look('empty');

  await drag(page.getByRole('button', { name: 'Timer', exact: true }), { x: 300, y: 200 });
  await retype(inspector.getByLabel('Every'), '1s');
  await drag(output('timer'), { x: 520, y: 200 });
  await choose('processor');
  await rename('processor', 'price');
  await writeCode(ORDER);
  await node('price').click();
  await keyboard.press('a');
  await choose('bitmap');
  await rename('router', 'triage');
  await writeCode('export default (message) => message.json().total > 99 ? 1 : 0');
  await node('triage').click();
  await keyboard.press('a');
  await choose('external');
  await rename('external', 'review');
  await fit();
  await mouse.dblclick(1130, 520);
  await choose('external');
  await rename('external', 'ship');
  await fit();
  await drag(output('triage'), input('ship'));
  await expect.poll(wires).toEqual(['price>triage', 'timer>price', 'triage>review', 'triage>ship']);

  await node('triage').click();
  await retype(inspector.getByLabel('Name of bit 0'), 'large');
  await press('Add a route');
  await press('Add a target to otherwise');
  await page.getByRole('menuitem', { name: 'ship' }).click();
  await label('triage', 'review').getByText('large').waitFor();
  await label('triage', 'ship').getByText('otherwise').waitFor();
  await look('drawn');
  await deploy(1);
  await takeNext('review', '250');
  await press('Acknowledge');

  await label('triage', 'review').getByText('Backed up').waitFor();

  await open('price');
  await writeCode(BROKEN);
  await open('timer');
  await retype(inspector.getByLabel('Every'), '1h');
  await deploy(2);
  await press('Fire now');
  await fit();
  await label('timer', 'price').getByText('dead letter').waitFor({ timeout: 45_000 });
  await node('price').getByText('total').waitFor();
  await look('broken');
  await page.getByRole('link', { name: /^Dead letters/ }).click();
  await page.getByRole('link', { name: /total/ }).first().click();
  await page.getByRole('link', { name: 'Open price, line 1' }).waitFor();
  await look('dead-letter');
  const [tick] = /\d{4}-[\d-]+T[\d:.]+Z/.exec(await page.locator('pre', { hasText: 'scheduledAt' }).innerText()) ?? [];
  expect(tick).toBeDefined();
  await page.getByRole('link', { name: 'Open price, line 1' }).click();
  await writeCode(MENDED);
  await deploy(3);
  await page.getByRole('link', { name: /^Dead letters/ }).click();
  await page.getByRole('link', { name: /total/ }).first().click();
  await press('Replay');

  await page.getByRole('link', { name: 'Canvas' }).click();
  await label('triage', 'ship').click();
  await inspector.getByText(String(tick)).waitFor();
  await look('replayed');
}, 180_000);
