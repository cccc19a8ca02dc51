import { readdir } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { chain, processor } from '../support/fixtures.ts';
import { example, folderWith, millrace, printed, refused } from './support.ts';

it('passes the tests of every example, and each example has some', async () => {
  const names = (await readdir(example(''))).filter((name) => name.endsWith('.yaml'));
  const output = await printed(millrace(['test', ...names], { cwd: example('') }));
  for (const name of names) expect(output).toContain(`${name}\n  pass  `);
  expect(output).toMatch(/^\d+ tests passed, and 0 failed\.$/m);
});

it('shows a diff and the log of a test that fails, using the functions, config and types of a library', async () => {
  const code = `export default (message, { config, log }) => {
    log('Pricing.');
    return { id: message.json().id, total: message.json().qty * config.price, note: 'unchecked' };
  }`;
  const file = chain({ type: 'processor', function: 'price', sends: 'priced' }, { retry: { attempts: 1 } });
  const steps = (qty) => [{ send: 'intake', body: { id: 7, qty } }];
  file.tests = {
    totals: { steps: steps(2), expect: { received: { out: [{ match: { id: 7, total: 11 } }] } } },
    refunds: { steps: steps(-1), expect: { deadLetters: [{ to: 'step1', error: 'total' }] } },
  };
  const priced = { enforce: true, schema: { type: 'object', properties: { total: { type: 'number', minimum: 0 } } } };
  const library = { config: { price: 5 }, functions: { price: { code } }, types: { priced } };
  const cwd = await folderWith({ 'shop.json': file, 'library.json': library });
  expect(await millrace(['test', 'shop.json', '--library', 'library.json'], { cwd })).toEqual({
    code: 1,
    stderr: '',
    stdout: `shop.json
  FAIL  totals
    expect.received.out: The first difference is at [0].match.total.
      - expected, + actual
        - match:
            id: 7
      -     total: 11
      +     total: 10
    step1 info: Pricing.
  pass  refunds
1 test passed, and 1 failed.
`,
  });
});

it("reports each fault in a file's tests with its line, and a file that has none", async () => {
  const faulty = `nodes:
  intake: { type: external }
  trim: { type: map, remove: [note] }
edges: [{ from: intake, to: trim }]
tests:
  my first test:
    stubs: { intake: nothing }
    steps:
      - { send: intak, body: a }
      - { send: trim, body: a }
      - { send: intake }
      - { fire: intake }
      - { wait: 5 }
      - intake
    expect:
      received: { intake: [], trim: [{ body: a, match: a }] }
      deadletters: []
`;
  const cwd = await folderWith({ 'faulty.yaml': faulty, 'bare.json': chain(processor('export default () => 1')) });
  const stderr = await refused(millrace(['test', 'faulty.yaml', 'bare.json'], { cwd }));
  const lines = [...stderr.matchAll(/^faulty\.yaml:(\d+): tests\["my first test"\]/gm)].map(([, line]) => Number(line));
  expect(lines).toEqual([7, 9, 10, 11, 12, 13, 14, 16, 16, 17]);
  expect(stderr).toContain('Did you mean "intake"?');
  expect(stderr).toContain('The network has no tests.');
});
