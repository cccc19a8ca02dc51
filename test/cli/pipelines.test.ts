import { expect } from 'vitest';
import { chain } from '../support/fixtures.ts';
import { folderWith, it, millrace, printed, refused } from './support.ts';

const HALVE = `export default ({ body }) => { if (body % 2) throw new Error('It is odd.'); return body / 2; }`;
const once = { type: 'processor', retry: { attempts: 1 } };

it('runs a pipeline whose step is a file, and exits 1 after a failed run', async () => {
  const file = (onFailure) => chain({ type: 'pipeline', onFailure, steps: { halve: { ...once, file: 'halve.js' } } });
  const inputs = { 'in/1': '8', 'in/2': '3', 'in/3': '4' };
  const cwd = await folderWith({
    'on.json': file('continue'),
    'block.json': file('block'),
    'halve.js': HALVE,
    ...inputs,
  });
  const run = (name) => millrace(['run', name, '--send', 'intake=in'], { cwd });
  const stderr = expect.stringMatching(/A run of step1 failed in halve: .*It is odd/);
  expect(await Promise.all([run('on.json'), run('block.json')])).toEqual([
    { code: 1, stdout: '4\n2\n', stderr },
    { code: 1, stdout: '4\n', stderr },
  ]);
});

it('backfills, shows and resumes a run, and keeps a function that a step uses', async ({ cli, tenant, deploy }) => {
  await tenant.put('/functions/halve', { code: HALVE });
  const steps = {
    read: { ...once, code: 'export default (message) => message.json().partition' },
    halve: { ...once, function: 'halve', dependsOn: ['read'] },
  };
  const network = await deploy(chain({ type: 'pipeline', steps }));
  expect((await tenant.delete('/functions/halve')).body.detail).toContain('main/step1/halve');
  const [id] = /^\w{18}/m.exec(await printed(cli('runs backfill main step1 3 3')));
  await expect.poll(async () => (await tenant.get(`/hub/runs/${id}`)).body.state).toBe('FAILED');
  expect(await printed(cli(`runs show ${id}`))).toMatch(
    /read +completed +1 +1 +1 .*\nhalve +failed .*\nhalve failed: .*It is odd/,
  );
  await tenant.put('/functions/halve', { code: 'export default ({ body }) => body / 2' });
  expect(await refused(cli(`runs resume ${id}`))).toContain('changed in "halve"');
  await printed(cli(`runs resume-unchanged ${id}`));
  expect(await network.receive(1)).toEqual(['1.5']);
});
