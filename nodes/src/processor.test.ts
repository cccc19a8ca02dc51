import { createSandbox, validateNetwork } from '@millrace/engine';
import { afterAll, expect, it } from 'vitest';
import { batchOf } from '../../test/support/batch.ts';
import { nodeTypes } from './index.ts';
import { processor } from './processor.ts';

const sandbox = createSandbox({ threads: 1 });
afterAll(() => sandbox.close());

const place = { sandbox, tenant: 'acme', network: 'orders', node: 'price', userConfig: { rate: 2 } };
const run = (fields, bodies) => processor.start(processor.config.parse(fields), place).process(batchOf(bodies));
const problems = (fields) =>
  validateNetwork({ nodes: { price: { type: 'processor', ...fields } }, edges: [] }, { nodeTypes, sandbox });

it.each(processor.examples)('does what its example says: $config.code', async ({ config, input, output }) => {
  expect((await run(config, [input])).results[0].map(({ body }) => body)).toEqual(output);
});

it('adds a field, and a long id keeps its digits', async () => {
  const code = 'export default (message, { config }) => ({ ...message.json(), rate: config.rate })';
  expect(await run({ code }, ['{"id":9007199254740993,"amt":100.10}'])).toEqual({
    results: [[{ body: '{"id":9007199254740993,"amt":100.1,"rate":2}', type: 'json' }]],
  });
});

it('stops a function at its own timeout', async () => {
  const { error } = await run({ code: 'export default () => { for (;;); }', timeout: '50ms' }, ['']);
  expect(error).toMatchObject({ code: 'FUNCTION_TIMED_OUT', message: expect.stringContaining('50 ms') });
});

it.each([
  [{}, { path: 'nodes.price.code', detail: 'A processor needs code.' }],
  [{ file: 'price.ts' }, { path: 'nodes.price.file', fix: expect.stringContaining('millrace deploy') }],
  [{ code: 'export default () => {\n  1 +;\n}' }, { path: 'nodes.price.code', codeLine: 2 }],
  [{ code: 'export default () => 1', timeout: '2h' }, { path: 'nodes.price.timeout' }],
])('refuses %j', async (fields, problem) => {
  expect(await problems(fields)).toMatchObject([problem]);
});
