import { expect } from 'vitest';
import { it, screenshot, seriousViolations } from '../support/browser.ts';
import { apiAt, ok } from '../support/fixtures.ts';

it("copies a webhook's URL, which then takes a delivery", async ({ page, visit, tenant, deploy }) => {
  await ok(tenant.put('/secrets/hook', { value: 'dummy-token' }));
  const network = await deploy({
    nodes: { hook: { type: 'webhook', verify: 'token', secret: 'secret://hook' }, out: { type: 'external' } },
    edges: [{ from: 'hook', to: 'out' }],
  });
  await visit('networks/main/nodes/hook');
  await page.getByRole('button', { name: 'Copy the URL' }).click();
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(clipboard, { timeout: 10_000 }).toContain('/main/hook');
  await ok(apiAt(await clipboard(), 'dummy-token').post('', '{"hello":1}'));
  expect(await network.receive(1)).toEqual(['{"hello":1}']);
  expect(await seriousViolations(page)).toEqual([]);
  await screenshot(page, 'webhook');
});
