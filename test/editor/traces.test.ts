import { expect } from 'vitest';
import { it, screenshot, seriousViolations } from '../support/browser.ts';
import { chain, processor } from '../support/fixtures.ts';

const ODD = '<img src=x onerror=alert(1)> a/b?c&d=%';

it('finds a message, lights its path, shows its bodies and replays it', async ({ page, visit, deploy }) => {
  const press = (name: string) => page.getByRole('button', { name, exact: true }).last().click();
  const file = chain(
    processor(`export default ({ body, attempt }) => {
      if (attempt < 2) throw new Error('The price list is not loaded yet.');
      return body.split(' ');
    }`),
    { retry: { delay: '1ms' } },
  );
  const network = await deploy({ ...file, nodes: { ...file.nodes, spare: { type: 'external' } } });
  await visit('networks/main');
  await page.getByRole('heading', { name: 'main' }).waitFor();
  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type('Network settings');
  await page.keyboard.press('Enter');
  await page.getByRole('switch', { name: 'Keep bodies' }).check();
  await screenshot(page, 'trace-settings');
  await press('Done');
  await press('Deploy');
  await page.getByRole('dialog').getByRole('button', { name: 'Deploy' }).click();
  await expect.poll(async () => (await network.get()).body.traces).toEqual({ keepBodies: true });

  const { trackingIds } = await network.send({ body: `a ${'€'.repeat(100_000)}`, attributes: { order: ODD } });
  await page.getByRole('link', { name: 'Traces' }).click();
  await page.getByLabel('Value').fill('abc-0');
  await press('Find');
  await page.getByText('No such trace').waitFor();
  await page.getByLabel('Find by').selectOption('Attribute');
  await page.getByLabel('Name', { exact: true }).fill('order');
  await page.getByLabel('Value').fill(ODD);
  await press('Find');
  await page.reload();
  await page.getByRole('link', { name: trackingIds[0] }).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await screenshot(page, 'trace-search');

  await page.getByRole('link', { name: trackingIds[0] }).click();
  const panel = page.getByRole('complementary', { name: 'Trace' });
  const lit = () =>
    page
      .locator('.react-flow__node:has([data-lit=true])')
      .evaluateAll((all) => all.map((node) => node.getAttribute('data-id')).sort());
  await panel.getByText('2 attempts').waitFor();
  await expect.poll(lit).toEqual(['intake', 'step1']);
  await press('Body');
  await panel.getByText('The first 4 KiB of 293 KiB').waitFor();
  expect(await page.locator('img[src=x]').count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);
  await press('Body');
  await screenshot(page, 'trace');

  await panel.getByRole('region', { name: 'Children' }).getByRole('link').first().click();
  await panel.getByText('Waiting on step1 → out').waitFor();
  await press('Replay from here');
  await press('Replay');
  await panel.getByText('Replayed', { exact: true }).waitFor();
  await screenshot(page, 'trace-waiting');
  await panel.getByText('Waiting on step1 → out').first().click();
  await expect.poll(lit).toEqual([]);
  await press('Replay…');
  await page.getByLabel('From', { exact: true }).fill('2000-01-01T00:00');
  await screenshot(page, 'trace-replay');
  await press('Replay');
  await page.getByText('Replayed 2 messages.').waitFor();
  expect(await network.edge('step1', 'out')).toMatchObject({ depth: 5 });

  await page.getByTitle('Open its trace').first().click();
  await panel.getByRole('region', { name: 'Parents' }).getByText(trackingIds[0]).waitFor();
  await visit(`traces/${trackingIds[0]}`);
  await panel.getByText('Split', { exact: true }).waitFor();
});
