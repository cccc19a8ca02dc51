import { validateNetwork } from '@millrace/engine/model';
import { expect, it, onTestFinished } from 'vitest';
import { batchOf } from '../../../test/support/batch.ts';
import { validation } from '../../../test/support/network-files.ts';
import { Checker, shareOf } from './checker.ts';

const { context } = validation();

async function findingsOf(rules, ...bodies) {
  const checker = new Checker(rules, { ...context, tenant: 'acme', network: 'n', node: 'c', userConfig: { most: 5 } });
  onTestFinished(() => checker.close());
  const tally = checker.tally();
  const batch = batchOf(bodies);
  for (const message of batch.messages) await tally.add(message, batch.toolsFor(0));
  return tally.findings();
}

it('counts each rule, and each row once, over several messages', async () => {
  const findings = await findingsOf(
    [
      { rule: 'not-null', path: 'id' },
      { rule: 'unique', path: 'id' },
      { rule: 'range', path: 'qty', min: 1, max: 9007199254740992 },
      { rule: 'pattern', path: 'sku', pattern: '^[A-Z]{2}$' },
      { rule: 'schema', schema: { required: ['qty'] } },
      { rule: 'custom', name: 'small', code: 'export default (row, { config }) => !(row.json().id > config.most)' },
      { rule: 'row-count', min: 8, max: 8 },
    ],
    '[{"id":1,"qty":1,"sku":"AB"},{"id":null,"qty":"2.5"},{"qty":9007199254740993}]',
    '{"id":"1","qty":"many","sku":"abc"}',
    '[]',
    '[{"id":2},{"id":6,"qty":3},{"id":3,"qty":null,"sku":null},{"id":4,"qty":true}]',
  );
  expect(findings).toMatchObject({ total: 8, passed: 2, failed: 6 });
  expect(findings.rules.map(({ name, passed, failed }) => `${name} ${passed}/${failed}`)).toEqual([
    'not-null id 6/2',
    'unique id 7/1',
    'range qty 5/3',
    'pattern sku 7/1',
    'schema 7/1',
    'small 7/1',
    'row-count 1/0',
  ]);
});

it('fails every row when the count is wrong, and fails with no rows at all', async () => {
  const rules = [{ rule: 'row-count', min: 3 }];
  expect(await findingsOf(rules, '[1,2]')).toMatchObject({ total: 2, failed: 2 });
  expect(shareOf(await findingsOf(rules, '[]'))).toBe(0);
  expect(shareOf(await findingsOf([{ rule: 'not-null', path: 'id' }], '[]'))).toBe(1);
});

it('finds a repeat that is thousands of rows away', async () => {
  const rows = Array.from({ length: 2500 }, (_, index) => ({ id: index % 2499 }));
  expect(await findingsOf([{ rule: 'unique', path: 'id' }], JSON.stringify(rows))).toMatchObject({ failed: 1 });
});

it('never backtracks, passes only on true, and lets a rule change nothing', async () => {
  const nested = [{ rule: 'pattern', path: 'a', pattern: '^(a+)+$' }];
  expect(await findingsOf(nested, JSON.stringify({ a: `${'a'.repeat(5000)}!` }))).toMatchObject({ failed: 1 });
  await expect(findingsOf(nested, JSON.stringify({ a: 'a'.repeat(2e6) }))).rejects.toThrow(/steps/);
  const echo = [{ rule: 'custom', code: 'export default (row) => row.json().a' }];
  expect(await findingsOf(echo, '[{"a":true},{"a":"true"},{"a":1},{"a":[true]},{}]')).toMatchObject({ passed: 1 });
  const writing = [{ rule: 'custom', code: 'export default (row, { table }) => table.set("a", 1)' }];
  await expect(findingsOf(writing, '{}')).rejects.toThrow(/may read the table/);
});

it('refuses rules that could not run', async () => {
  const rules = [
    { rule: 'range', path: 'a' },
    { rule: 'row-count', min: 2, max: 1 },
    { rule: 'pattern', path: 'a', pattern: '(?=a)' },
    { rule: 'schema', schema: { type: 'thing' } },
    { rule: 'custom', code: 'export default (' },
    { rule: 'range', path: 'a', min: 0 },
  ];
  const problems = await validateNetwork({ nodes: { c: { type: 'check', rules } } }, context);
  expect(problems.map(({ path }) => path.replace('nodes.c.rules', ''))).toEqual([
    '[0]',
    '[1].min',
    '[2].pattern',
    '[3].schema',
    '[4].code',
    '[5]',
  ]);
});
