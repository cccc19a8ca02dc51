import { expect } from 'vitest';
import { it, screenshot, seriousViolations } from '../support/browser.ts';
import { canvasOf } from '../support/canvas.ts';
import { ok } from '../support/fixtures.ts';

const step = (body: string) => `export default function (message, context) {\n  ${body}\n}\n`;
const READ = step("context.log.info('read the day'); return message;");
const LOAD = step("if (!context.config.ready) throw new Error('The warehouse is closed.'); return message;");
const read = { type: 'processor', code: READ, checks: { after: [{ rule: 'row-count', min: 1 }] } };

it('draws a pipeline, deploys it, shows the step that fails, and resumes', async ({ page, visit, deploy }) => {
  const { keyboard } = page;
  const { node, input, output, nodes, wires, drag, choose } = canvasOf(page);
  const inspector = page.getByRole('complementary', { name: 'Inspector' });
  const dialog = page.getByRole('dialog');
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const look = async (name: string) => {
    await screenshot(page, `pipeline-${name}`);
    expect(await seriousViolations(page)).toEqual([]);
  };
  const rename = async (name: string) => {
    await inspector.getByLabel('Name', { exact: true }).fill(name);
    await keyboard.press('Enter');
    await node(name).waitFor();
  };
  const write = async (code: string) => {
    await inspector.locator('.cm-content').click();
    await keyboard.press('ControlOrMeta+a');
    await keyboard.insertText(code);
  };
  const confirmDeploy = async () => {
    await dialog.getByRole('button', { name: 'Deploy' }).click();
    await dialog.waitFor({ state: 'detached' });
  };
  const network = await deploy({
    nodes: {
      intake: { type: 'external' },
      nightly: { type: 'pipeline', steps: { read } },
      out: { type: 'external' },
    },
    edges: [
      { from: 'intake', to: 'nightly' },
      { from: 'nightly', to: 'out' },
    ],
  });
  await visit('networks/main/nodes/nightly');
  await inspector.getByText('1 step: read').waitFor();
  await look('node');
  await node('nightly').dblclick();
  await expect.poll(nodes).toEqual(['read']);
  expect(page.url()).toMatch(/networks\/main\/pipelines\/nightly$/);
  const offered = await page.getByRole('complementary', { name: 'Palette' }).getByRole('button').allTextContents();
  expect(offered).toContain('Processor');
  expect(offered.filter((title) => /^(Pipeline|External|Timer|Webhook|Link)/.test(title))).toEqual([]);

  await node('read').click();
  await keyboard.press('a');
  await choose('processor');
  await inspector.getByRole('heading', { name: 'processor', exact: true }).waitFor();
  await rename('load');
  await write('export default (');
  await node('load')
    .getByRole('img', { name: /^1 problem/ })
    .waitFor();
  await page.getByRole('link', { name: 'Back to main' }).click();
  await node('nightly')
    .getByRole('img', { name: /^1 problem/ })
    .waitFor();
  await press('1 problem');
  await dialog.getByRole('button', { name: /steps\.load\.code/ }).click();
  await write(LOAD);
  await inspector.getByRole('group', { name: 'Retry' }).getByLabel('Attempts').fill('1');
  await page.getByRole('button', { name: '1 problem' }).waitFor({ state: 'detached' });
  await look('step');
  await inspector.getByRole('tab', { name: 'Try it' }).click();
  await inspector.getByLabel('Sample message').fill('{}');
  await press('Run');
  await inspector.getByText('The warehouse is closed.').first().waitFor();
  await press('Close the inspector');

  await press('Lay out automatically');
  await drag(output('load'), input('read'));
  await page.getByText('Steps cannot form a cycle.').waitFor();
  await node('read').click();
  await keyboard.press('ControlOrMeta+a');
  await keyboard.press('ControlOrMeta+c');
  await page.getByText('Copied as YAML.').waitFor();
  await keyboard.press('ControlOrMeta+v');
  await expect.poll(wires).toEqual(['read-2>load-2', 'read>load']);
  await keyboard.press('ControlOrMeta+z');
  await expect.poll(nodes).toEqual(['load', 'read']);
  await keyboard.press('ControlOrMeta+Shift+z');
  await expect.poll(nodes).toHaveLength(4);
  await keyboard.press('ControlOrMeta+z');
  await visit('networks/main/pipelines/nightly/edges/read/load');
  await inspector.getByText('has completed, and takes its outputs').waitFor();
  await look('wire');

  await press('Deploy');
  await dialog.getByText('nightly/load').waitFor();
  await look('diff');
  await confirmDeploy();
  expect((await ok(network.get(''))).nodes.nightly.steps).toMatchObject({
    read: { code: READ },
    load: { type: 'processor', dependsOn: ['read'], retry: { attempts: 1 } },
  });

  await network.send('{"day":1}');
  await node('load').getByText('Failed').waitFor();
  await node('load').click();
  await inspector.getByRole('tab', { name: 'Last run' }).click();
  await inspector.getByText('The warehouse is closed.').waitFor();
  await look('failed-step');
  await page.getByRole('link', { name: 'Last run' }).click();
  const row = (name: string) => page.getByRole('list', { name: 'Steps' }).getByRole('listitem', { name, exact: true });
  await row('load').getByText('The warehouse is closed.').waitFor();
  await row('read').getByText('The check after it passed: 1 of 1 row').waitFor();
  await row('read').getByText('Log, 1 line').click();
  await row('read').getByText('read the day').waitFor();
  await look('run-failed');
  await press('Resume');
  await row('load').getByText('2 attempts').waitFor();
  await row('load').getByText('Failed', { exact: true }).waitFor();
  const runPage = page.url();

  await row('load').getByRole('link', { name: 'Open load' }).click();
  await node('load').waitFor();
  await page.getByRole('link', { name: 'Back to main' }).click();
  await node('nightly').click();
  await keyboard.press('/');
  await choose('warehouse');
  await inspector.getByRole('heading', { name: 'load', exact: true }).waitFor();
  await write(step('return message;'));
  await press('Deploy');
  await confirmDeploy();
  await page.goto(runPage);
  await page.getByText('Changed since it started: load.').waitFor();
  await look('run-stale');
  await press('Resume unchanged steps');
  await row('load').getByText('Completed').waitFor();
  expect(await row('read').textContent()).toContain('1 in · 1 out · 1 attempt');

  await visit('networks/main/nodes/nightly');
  await inspector.getByRole('tab', { name: 'Runs' }).click();
  await press('Backfill');
  await dialog.getByLabel('From').fill('2026-03-30');
  await dialog.getByLabel('To', { exact: true }).fill('tomorrow');
  await press('Start the runs');
  await dialog.getByRole('alert').waitFor();
  await look('backfill');
  await dialog.getByLabel('To', { exact: true }).fill('2026-04-01');
  await press('Start the runs');
  await expect.poll(() => inspector.getByRole('table').getByText('Completed').count()).toBe(4);
  await look('runs');
  await inspector.getByRole('link', { name: '2026-03-31' }).click();
  await row('load').getByText('Completed').waitFor();

  const steps = {
    load: { type: 'processor', code: LOAD, retry: { delay: '1h', maxDelay: '1h' } },
    read: { ...read, dependsOn: ['load'] },
  };
  const patient = await deploy(
    {
      nodes: { intake: { type: 'external' }, job: { type: 'pipeline', steps } },
      edges: [{ from: 'intake', to: 'job' }],
    },
    'patient',
  );
  await patient.send('{}');
  await visit('networks/patient/pipelines/job');
  await page.getByRole('link', { name: 'Last run' }).click();
  await row('load').getByText('It will be tried again at').waitFor();
  await look('run-retrying');
  await press('Pause');
  await press('Restart');
  await dialog.getByRole('button', { name: 'Restart' }).click();
  await page.getByRole('button', { name: 'Pause' }).waitFor();
  await press('Cancel run');
  await dialog.getByRole('button', { name: 'Cancel run' }).click();
  await page.getByText('The run is now cancelled.').waitFor();

  await visit('networks/main/pipelines/out');
  await page.getByText('The draft has no pipeline called out.').waitFor();
});
