import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { it, screenshot, seriousViolations } from '../support/browser.ts';
import { chain, processor } from '../support/fixtures.ts';

const run = promisify(execFile);
const WAIT = { timeout: 15_000 };

function controls(page: Page) {
  const panel = page.getByRole('complementary', { name: 'Inspector' });
  return {
    panel,
    field: (label: string) => panel.getByLabel(label, { exact: true }),
    press: (name: string) => panel.getByRole('button', { name, exact: true }).click(),
    tab: (name: string) => panel.getByRole('tab', { name }).click(),
    see: (text: string | RegExp) => panel.getByText(text).first().waitFor(),
    look: async (name: string) => {
      await screenshot(page, `inspector-${name}`);
      expect(await seriousViolations(page)).toEqual([]);
    },
    draft: () =>
      page.evaluate(() => {
        const key = Object.keys(localStorage).find((each) => each.startsWith('millrace:draft:'));
        return JSON.parse(localStorage.getItem(key ?? '') ?? '{}').file;
      }),
  };
}

it('marks a failing line, completes the fix, and tries it on real messages', async ({ page, visit, deploy }) => {
  const { panel, field, press, tab, see, look, draft } = controls(page);
  const code = 'export default (message) => {\n  throw new Error("no price");\n}';
  const network = await deploy(chain(processor(code), { retry: { attempts: 1 } }));
  await network.send('<b>dead</b>');
  await visit('networks/main/nodes/step1');
  await expect
    .poll(() => panel.locator('.cm-lintRange-error').allTextContents(), WAIT)
    .toEqual(['throw new Error("no price");']);
  await look('code');

  await press('Enlarge the editor');
  await page.getByRole('dialog').getByRole('textbox').fill('export default (\n;');
  await see(/^Line 2: (?!.*no price)/);
  const start =
    'export default async (message, context) => (context.log("seen"), await context.table.set("n", 1), message';
  await page.getByRole('dialog').getByRole('textbox').fill(start);
  await page.keyboard.type('.bo');
  await page.getByRole('option', { name: 'body' }).waitFor();
  await screenshot(page, 'inspector-enlarged');
  await page.getByRole('option', { name: 'body' }).click();
  await page.keyboard.type(' + 1)');
  await press('Close');

  await tab('Try it');
  await press('Dead letter');
  await page.getByRole('dialog').getByText('<b>dead</b>').click();
  await press('Run');
  for (const text of ['<b>dead</b>1', /^seen$/, 'n = 1']) await see(text);
  await look('trial');

  await press('Pause this node');
  await see('Paused');
  await press('Recent message');
  await network.send('fresh');
  await page.getByRole('dialog').getByText('fresh').click();
  await press('Run');
  await see('fresh1');
  expect((await network.status()).nodes.step1).toMatchObject({ state: 'paused', sent: 0 });
  await press('Resume this node');
  await see('Running');

  await tab('Settings');
  await field('Timeout').fill('5');
  await expect.poll(() => field('Timeout').getAttribute('aria-invalid'), WAIT).toBe('true');
  await field('Name').fill('out');
  await see('Another node has this name.');
  await field('Name').fill('price');
  await page.keyboard.press('Enter');
  await panel.getByRole('heading', { name: 'price' }).waitFor();
  expect((await draft()).nodes.price).toMatchObject({ id: 'step1', timeout: '5' });
}, 120_000);

it("edits and lights a router's grid, and shows and fires a timer", async ({ page, visit, deploy }) => {
  const { panel, field, press, tab, look, draft } = controls(page);
  const bits = [
    { path: 'total', gte: 200 },
    { path: 'country', in: ['CH'] },
  ];
  const network = await deploy({
    nodes: {
      clock: { type: 'timer', every: '1h' },
      triage: { type: 'router', bits, bitNames: ['large'], routes: { '0x1': ['review'] }, otherwise: ['ship'] },
      review: { type: 'external' },
      ship: { type: 'external' },
    },
    edges: [
      { from: 'clock', to: 'triage' },
      { from: 'triage', to: 'review' },
      { from: 'triage', to: 'ship' },
    ],
  });
  await visit('networks/main/nodes/triage');
  await field('Name of bit 1').fill('export');
  await press('Add a route');
  await field('Route 0x2 needs large').click();
  await press('Add a target to route 0x3');
  await page.getByRole('menuitem', { name: 'ship' }).click();
  await look('router');
  await field('At least').fill('100');
  await screenshot(page, 'inspector-conditions');
  expect((await draft()).nodes.triage).toMatchObject({
    bits: [{ path: 'total', gte: 100 }, bits[1]],
    bitNames: ['large', 'export'],
    routes: { '0x1': ['review'], '0x3': ['ship'] },
  });
  await tab('Try it');
  const lit = () =>
    panel
      .getByRole('rowheader')
      .filter({ has: page.getByLabel('Matches the sample') })
      .allInnerTexts();
  for (const [body, rows] of [
    ['{"total":1}', ['Otherwise']],
    ['{"total":150}', ['0x1']],
  ] as const) {
    await field('Sample message').fill(body);
    await press('Run');
    await expect.poll(lit, WAIT).toEqual(rows);
  }
  await look('router-lit');

  await visit('networks/main/nodes/clock');
  const ticks = () =>
    panel.locator('time').evaluateAll((all) => all.map((each) => Date.parse(each.getAttribute('datetime') ?? '')));
  const first = Date.parse((await network.status()).nodes.clock.nextTickAt);
  await expect.poll(ticks, WAIT).toEqual([0, 1, 2, 3, 4].map((hours) => first + hours * 3_600_000));
  await look('timer');
  await press('Fire now');
  expect((await network.receive(1, 'ship'))[0]).toContain('scheduledAt');
}, 120_000);

it('sends and takes by hand, and gives snippets that run as pasted', async ({ page, visit, deploy }) => {
  const { panel, field, press, tab, see, look } = controls(page);
  const network = await deploy(chain());
  const folder = await mkdtemp(join(tmpdir(), 'millrace-snippets-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await mkdir(join(folder, 'node_modules'));
  await symlink(join(import.meta.dirname, '../..'), join(folder, 'node_modules/millrace'));
  const snippet = async (language: string) => {
    await field('Language').selectOption(language);
    return String(await field('From a program').locator('pre').textContent());
  };
  const program = async () => {
    await writeFile(join(folder, 'main.mjs'), await snippet('TypeScript'));
    return join(folder, 'main.mjs');
  };
  const open = async (node: string) => {
    await visit(`networks/main/nodes/${node}`);
    await panel.getByRole('heading', { name: node, exact: true }).waitFor();
    await tab('Send and receive');
  };

  const body = `@it's "$HOME" \\n é`;
  await open('intake');
  await field('Message to send').fill(body);
  await press('Send');
  await press('Make a key');
  await see('not shown again');
  await look('send');
  await run('sh', ['-c', await snippet('curl')]);
  await run(process.execPath, [await program()]);
  await expect.poll(async () => (await network.edge()).depth, WAIT).toBe(3);

  await open('out');
  await press('Take the next');
  await Promise.all([page.waitForResponse(/\/ack$/), press('Put back')]);
  await press('Take the next');
  await see(body);
  await look('take');
  await press('Acknowledge');
  await expect.poll(async () => (await network.edge()).depth, WAIT).toBe(2);

  const env = { ...process.env, MILLRACE_KEY: network.key };
  expect((await run('sh', ['-c', await snippet('curl')], { env })).stdout).toContain(JSON.stringify(body));
  expect((await network.edge()).depth).toBe(1);
  const consumer = spawn(process.execPath, [await program()], { env });
  onTestFinished(() => void consumer.kill());
  expect(String(await once(consumer.stdout, 'data'))).toBe(`${body}\n`);
  await expect.poll(async () => (await network.edge()).depth, WAIT).toBe(0);
}, 120_000);

it('builds a form for a schema that it has never seen, and keeps the fields that it does not know', async ({
  page,
  visit,
  deploy,
}) => {
  const { field, press, look, draft } = controls(page);
  const text = { type: 'string' };
  const object = (properties: object) => ({ type: 'object', properties });
  const schema = object({
    auth: {
      oneOf: [
        object({ kind: { const: 'none' } }),
        object({ kind: { const: 'bearer' }, token: { ...text, format: 'secret' } }),
      ],
    },
    headers: { type: 'object', additionalProperties: text },
    columns: { type: 'array', items: object({ width: { type: 'number' } }) },
    verify: { type: 'boolean', default: true },
    method: { enum: ['GET', 'POST'] },
    query: { ...text, format: 'code', language: 'sql' },
    extra: {},
  });
  await page.route('**/v1/node-types*', async (route) => {
    const { items } = await (await route.fetch()).json();
    const changed = items.map((each: { type: string }) => (each.type === 'processor' ? { ...each, schema } : each));
    await route.fulfill({ json: { items: changed, next: null } });
  });
  const node = processor('export default (message) => message');
  await deploy(chain(node));
  await visit('networks/main/nodes/step1');
  await page.reload();
  await field('Kind of Auth').selectOption('bearer');
  await field('Token').pressSequentially('secret://api');
  await press('Add to Headers');
  await field('Key').fill('x.y');
  await page.keyboard.press('Enter');
  await field('Value of x.y').fill('1');
  await look('general');
  await press('Add to Columns');
  await field('Width').pressSequentially('1.05');
  await field('Verify').click();
  await field('Method').selectOption('POST');
  await field('Query').fill('select 1');
  await field('Extra').pressSequentially('{"a":[1]}');
  expect(await field('code').inputValue()).toBe(JSON.stringify(node.code));
  expect((await draft()).nodes.step1).toMatchObject({
    ...node,
    auth: { kind: 'bearer', token: 'secret://api' },
    headers: { 'x.y': '1' },
    columns: [{ width: 1.05 }],
    verify: false,
    method: 'POST',
    query: 'select 1',
    extra: { a: [1] },
  });
}, 120_000);
