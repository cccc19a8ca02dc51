import { expect } from 'vitest';
import { invite, join, PASSWORD } from '../api/people-support.ts';
import { it, screenshot, seriousViolations } from '../support/browser.ts';
import { apiAt, createTenant } from '../support/fixtures.ts';

it('invites a person, who joins two tenants, manages keys and people, and resets a password', async ({
  page,
  visit,
  server,
  tenant,
}) => {
  const button = (name) => page.getByRole('button', { name, exact: true });
  const section = (name) => page.getByRole('link', { name, exact: true }).click();
  const look = async (name) => {
    await screenshot(page, name);
    expect(await seriousViolations(page)).toEqual([]);
  };
  const shownOnce = async () => {
    const text = await page.locator('dialog code').innerText();
    await button('Done').click();
    return text;
  };
  const email = 'owner@example.com';

  await visit('settings/people');
  await page.getByText('No one has joined yet').waitFor();
  await button('Invite').click();
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Role').selectOption('owner');
  await button('Make a link').click();
  await page.goto(await shownOnce());
  await page.getByLabel('Your name').fill('The <b>owner</b>');
  await page.getByLabel('Password').fill('short');
  await button('Join').click();
  await page.getByRole('alert').getByText('12 to 256 characters').waitFor();
  await look('invitation');
  await page.getByLabel('Password').fill(PASSWORD);
  await button('Join').click();
  await page.getByText('No networks yet').waitFor();

  await visit('settings/keys');
  await button('New key').click();
  await page.getByLabel('Name').fill('Warehouse');
  await page.getByLabel('Scope').selectOption('node');
  await page.getByLabel('Network', { exact: true }).fill('orders');
  await page.getByLabel('Node', { exact: true }).fill('ship');
  await page.getByLabel('Expires').selectOption('90');
  await look('new-key');
  await button('Create').click();
  const key = apiAt(server.url, await shownOnce());
  expect((await key.get('/v1/me')).body).toMatchObject({ network: 'orders', node: 'ship' });
  await button('Revoke Warehouse').waitFor();
  await look('keys');
  await button('Revoke Warehouse').click();
  await button('Revoke').click();
  await button('Revoke Warehouse').waitFor({ state: 'detached' });
  expect((await key.get('/v1/me')).status).toBe(401);

  const colleague = await join(server, tenant, 'user', 'colleague@example.com');
  await invite(tenant, 'late@example.com', 'admin');
  await section('People');
  await page.getByRole('cell', { name: 'The <b>owner</b>' }).waitFor();
  await page.getByLabel(`Role of ${colleague.email}`).selectOption('read_only');
  await page.getByText('is now: Read only').waitFor();
  await look('people');
  await button(`Actions for ${colleague.email}`).click();
  await page.getByRole('menuitem', { name: 'Make a reset link' }).click();
  const resetLink = await shownOnce();
  await section('Audit log');
  await page.getByRole('row', { name: /owner@example.com Change role/ }).waitFor();
  await look('audit');

  const other = await createTenant(server);
  await join(server, other, 'read_only', email);
  await button('Sign out').click();
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(PASSWORD);
  await look('sign-in');
  await button('Sign in').click();
  await page.getByTitle('Switch tenant').click();
  await page.getByRole('menuitem', { name: other.name }).click();
  await button(`Your account: ${email}`).click();
  await button(`Leave ${other.name}…`).waitFor();
  expect(await page.getByRole('link', { name: 'People' }).count()).toBe(0);
  await look('account');

  await page.goto(resetLink);
  await page.getByRole('heading', { name: 'Choose a password' }).waitFor();
  await page.getByLabel('New password').fill('a brand new password');
  await button('Set password').click();
  await button(`Your account: ${colleague.email}`).waitFor();
  expect(page.url()).not.toContain('reset-password');
}, 120_000);
