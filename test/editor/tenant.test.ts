import { expect } from 'vitest';
import { it, screenshot, seriousViolations, signIn } from '../support/browser.ts';
import { chain, ok } from '../support/fixtures.ts';
import { operatorOf } from '../tenants/support.ts';

it('lets the operator limit, suspend and delete a tenant, and shows its usage', async ({ visitor, server, tenant }) => {
  const page = visitor;
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const open = (name: string) => page.getByRole('link', { name, exact: true }).click();
  const look = async (name: string) => {
    await screenshot(page, name);
    expect(await seriousViolations(page)).toEqual([]);
  };
  const operator = operatorOf(server, tenant);
  await (await tenant.deploy(chain())).send('x'.repeat(900 * 1024));
  await signIn(page, server.url, server.adminKey);
  await page.goto(`${server.url}/#/${tenant.name}/settings/operator`);

  await page.getByLabel('Bulk storage, in MiB').fill('1');
  await page.getByLabel('Nodes').fill('8');
  await page.getByLabel('Ports').fill('2575\n2576');
  await page.getByRole('switch').check();
  await page.getByLabel('Allowed ranges').fill('intranet');
  await press('Save');
  await page.getByRole('alert').getByText('not a CIDR range').waitFor();
  await page.getByLabel('Allowed ranges').fill('10.1.0.0/16');
  await press('Save');
  await page.getByText(`Saved ${tenant.name}.`).waitFor();
  await press('Suspend');
  await press('Suspend it');
  await page.getByText('This tenant is suspended.').waitFor();
  expect(await ok(operator.get())).toMatchObject({
    suspended: true,
    quota: { bulkBytes: 2 ** 20, nodes: 8 },
    egress: { allow: ['10.1.0.0/16'], deny: [] },
    grants: { ports: [2575, 2576] },
  });
  await look('operator');

  await open('Usage');
  await page.getByRole('row', { name: /Bulk storage.*900 KiB.*1 MiB.*87%.*Nearly full/ }).waitFor();
  await look('usage');

  await open('Operator');
  await press('Delete');
  await press('Delete for good');
  await page.getByText(`Type ${tenant.name} to confirm.`).waitFor();
  await page.getByLabel("The tenant's name").fill(tenant.name);
  await press('Delete for good');
  await page.getByText(`Deleted ${tenant.name}.`).waitFor();
  expect((await operator.get()).status).toBe(404);
});
