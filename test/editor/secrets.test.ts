import { expect } from 'vitest';
import { it, screenshot, seriousViolations } from '../support/browser.ts';
import { deployReader } from '../support/secrets.ts';

it('stores, replaces and deletes secrets, and offers them in a form', async ({ page, visit, tenant }) => {
  const { read } = await deployReader(tenant);
  const dialog = page.getByRole('dialog');
  const value = dialog.getByLabel('Value');
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const store = async () => {
    await press('Store');
    await dialog.waitFor({ state: 'detached' });
  };
  const look = async (name: string) => {
    await screenshot(page, name);
    expect(await seriousViolations(page)).toEqual([]);
  };
  await visit('settings/secrets');
  await page.getByText('No secrets').waitFor();
  await press('New secret');
  await dialog.getByLabel('Name').fill('shop-token');
  await value.fill('first');
  await store();

  await press('New secret');
  await dialog.getByLabel('Name').fill('shop-token');
  await page.evaluate(() => navigator.clipboard.writeText('two\nlines\n'));
  await value.press('ControlOrMeta+v');
  await press('Store');
  await dialog.getByText('A secret has this name.').waitFor();
  await look('secrets-new');
  await dialog.getByLabel('Name').fill('sftp-key');
  await store();
  expect(await read('shop-token', 'sftp-key')).toEqual(['first', 'two\nlines\n']);

  await press('Replace shop-token');
  await value.fill('second');
  await store();
  await look('secrets');
  await press('Delete sftp-key');
  await press('Delete');
  await page.getByText('secret://sftp-key').waitFor({ state: 'detached' });
  expect(await read('shop-token', 'sftp-key')).toEqual(['second', 'SECRET_NOT_FOUND']);

  await page.route('**/v1/node-types*', async (route) => {
    const { items } = await (await route.fetch()).json();
    items.find(({ type }) => type === 'processor').schema.properties.code = {
      type: 'string',
      title: 'Token',
      format: 'secret',
    };
    await route.fulfill({ json: { items, next: null } });
  });
  await visit('networks/reader/nodes/step1');
  await page.reload();
  const token = page.getByLabel('Token', { exact: true });
  await token.fill('');
  const offered = () =>
    token.evaluate(({ list }: HTMLInputElement) => [...(list?.options ?? [])].map((each) => each.value));
  await expect.poll(offered).toEqual(['secret://shop-token']);
});
