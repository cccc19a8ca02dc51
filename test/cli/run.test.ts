import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { chain, processor } from '../support/fixtures.ts';
import { example, folderWith, jsonLines, millrace, printed, refused } from './support.ts';

const WEATHER = fileURLToPath(new URL('../../../shared/data/weather/weather.csv', import.meta.url));

const run = async (files, words, options) =>
  millrace(['run', ...words.split(' ')], { cwd: await folderWith(files), ...options });

const failsOnB = processor(`export default (message, context) => {
  context.log('saw ' + message.body);
  if (message.body === 'b') throw new Error('no b');
  return message;
}`);
const abc = { 'in/1': 'a', 'in/2': 'b', 'in/3': 'c', 'in/.hidden': 'x' };

it('splits the weather file into 2,922 messages, in order', async ({ skip }) => {
  skip(!existsSync(WEATHER), '../shared/data/weather is absent');
  const args = ['run', example('weather.yaml'), '--send', `intake=${WEATHER}`, '--receive', 'days'];
  const days = jsonLines(await printed(millrace(args)));
  const rows = (await readFile(WEATHER, 'utf8')).trim().split('\n').slice(1);
  expect(days).toHaveLength(2922);
  expect(days.map(Object.values)).toEqual(
    rows.map((row) => row.split(',').map((cell, column) => (column >= 2 && column <= 5 ? Number(cell) : cell))),
  );
});

it('reads a file as Windows saves it, in the charset that it is told', async () => {
  const csv = '\ufefflocation,date,precipitation,temp_max,temp_min,wind,weather\r\nMalmö,2015-01-02,0,1,-2.5,3,sun\r\n';
  const args = ['run', example('weather.yaml'), '--send', 'intake=-'];
  const wide = Buffer.from(csv, 'utf16le');
  const clean = await printed(millrace(args, { input: csv }));
  expect(jsonLines(clean)).toMatchObject([{ location: 'Malmö', tempMin: -2.5, weather: 'sun' }]);
  expect(await printed(millrace([...args, '--charset', 'utf-16le'], { input: wide }))).toBe(clean);
  expect(await refused(millrace(args, { input: wide }))).toMatch(/standard input: .*\n.*--charset/);
});

it('prints only the nodes asked for, spilled bodies too, and leaves nothing behind', async () => {
  const large = 'é'.repeat(200_000);
  const network = chain();
  network.nodes.other = { type: 'external' };
  network.edges.push({ from: 'intake', to: 'other', maxDepth: 1 });
  const env = { TMPDIR: await folderWith() };
  const words = 'n.json --send intake=large --send intake=in --receive out';
  expect(await printed(run({ 'n.json': network, large, ...abc }, words, { env }))).toBe(`${large}\na\nb\nc\n`);
  expect(await readdir(env.TMPDIR)).toEqual([]);
});

it('bundles a file with its npm imports, and fires a timer once', async () => {
  const files = {
    'flow/n.json': {
      nodes: {
        clock: { type: 'timer', every: '1h' },
        p: { type: 'processor', file: 'p.ts' },
        out: { type: 'external' },
      },
      edges: [
        { from: 'clock', to: 'p' },
        { from: 'p', to: 'out' },
      ],
    },
    'flow/p.ts': "import shout from 'shout';\nexport default (message: { type: string }) => shout(message.type);",
    'flow/node_modules/shout/index.js': 'module.exports = (text) => text.toUpperCase();',
  };
  expect(await printed(run(files, 'flow/n.json --fire clock'))).toBe('TIMER\n');
});

it('exits 1 on a dead letter, with its cause and the log, after printing the rest', async () => {
  const network = chain(failsOnB, { retry: { attempts: 2, delay: '10ms' } });
  const { code, stdout, stderr } = await run({ 'n.json': network, ...abc }, 'n.json --send intake=in');
  expect({ code, stdout }).toEqual({ code: 1, stdout: 'a\nc\n' });
  expect(stderr).toMatch(/Dead letter on intake → step1: .*no b.*line 3/);
  expect(stderr).toContain('step1 info: saw a');
});

it('exits 1 at a halt, after printing what had passed', async () => {
  const network = chain(failsOnB, { retry: { attempts: 1 }, onExhausted: 'halt', maxDepth: 1 });
  const { code, stdout, stderr } = await run({ 'n.json': network, ...abc }, 'n.json --send intake=in');
  expect({ code, stdout }).toEqual({ code: 1, stdout: 'a\n' });
  expect(stderr).toMatch(/intake → step1 is halted: .*no b/);
});

it('gives up at --timeout', async () => {
  const network = chain(failsOnB, { retry: { attempts: 0 } });
  const errors = await refused(run({ 'n.json': network, ...abc }, 'n.json --send intake=in --timeout 200ms'));
  expect(errors).toContain('not drained within --timeout');
});

it.for([
  ['--send intake', 'Write NODE=PATH'],
  [
    '--send out=n.json',
    '--send names "out", which is not an External node with an edge from it.\nName one of: intake.',
  ],
  ['--receive outt', 'Name one of: out.'],
  ['--send intake=absent', 'Could not read absent: no such file'],
])('refuses %s', async ([flags, cause]) => {
  expect(await refused(run({ 'n.json': chain() }, `n.json ${flags}`))).toContain(cause);
});
