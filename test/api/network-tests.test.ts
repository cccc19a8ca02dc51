import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { chain, itWith, ok, processor } from '../support/fixtures.ts';
import { expectProblem } from './support.ts';

const it = itWith({ allowEgress: ['127.0.0.0/8'] });

const send = (...bodies) => bodies.map((body) => ({ send: 'intake', body }));
const bodies = (...all) => all.map((body) => ({ body }));
const post = (tenant, file, tests, rest = {}) =>
  tenant.post('/networks/main/test', { file: { ...file, tests }, ...rest });
const failuresOf = async (tenant, file, test) => (await ok(post(tenant, file, { test }))).tests[0].failures;

it("reaches neither the outside nor the tenant's table, secrets, queues or events", async ({ tenant, deploy }) => {
  let connections = 0;
  const outside = createServer((_, response) => response.end('real')).on('connection', () => connections++);
  await once(outside.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void outside.close().closeAllConnections());
  const { port } = outside.address();
  const url = `http://127.0.0.1:${port}/`;
  await ok(tenant.put('/secrets/token', { value: 'the real token' }));
  const file = chain(
    processor(`export default async (message, { table, secret, fetch }) => {
      if (message.body === 'bad') throw new Error('Bad.');
      const answer = await fetch('${url}').then((response) => response.text(), () => 'caught');
      return [await table.increment('count', 1), await secret('token'), answer].join(' ');
    }`),
    { retry: { attempts: 1 } },
  );
  file.nodes.ward = { type: 'mllp-out', host: '127.0.0.1', port };
  file.nodes.watch = { type: 'events', types: ['message.dead-lettered'] };
  file.nodes.heard = { type: 'external' };
  file.edges.push({ from: 'out', to: 'ward' }, { from: 'watch', to: 'heard' });
  const tests = {
    stubbed: {
      table: { count: 40 },
      fetch: [{ url, body: 'stub' }],
      stubs: { out: 'pass' },
      steps: send('a', 'bad'),
      expect: {
        received: { ward: bodies('41 secret://token stub'), heard: [] },
        deadLetters: [{ to: 'step1', error: 'Bad.' }],
        table: { count: 41, other: null },
      },
    },
    unstubbed: { steps: send('a'), expect: {} },
  };
  const network = await deploy({ ...file, tests });
  expect((await ok(network.get())).tests).toEqual(tests);
  await network.redeploy(await ok(network.get('', { accept: 'application/yaml' })));
  expect((await ok(network.get())).tests).toEqual(tests);

  expect(await ok(post(tenant, file, tests))).toMatchObject({
    passed: false,
    tests: [
      { name: 'stubbed', passed: true, failures: [] },
      { name: 'unstubbed', failures: [{ path: 'steps[0]', detail: `Nothing answers GET "${url}" in this test.` }] },
    ],
  });
  expect(connections).toBe(0);
  for (const edge of (await network.status()).edges) expect(edge).toMatchObject({ depth: 0, deadLetters: 0 });
  await network.send('a');
  expect(await network.receive(1)).toEqual(['1 the real token real']);
});

it('gives what the deployed network gives, through splits, retries and rolled-back writes', async ({
  tenant,
  deploy,
}) => {
  const file = chain(
    [
      { type: 'convert', from: 'csv', to: 'json' },
      { type: 'dedupe' },
      processor(`export default async (message, { table }) => {
        const { sku } = message.json();
        const count = await table.increment('seen', 1);
        if (sku === 'never' || (sku === 'late' && message.attempt < 3)) throw new Error('Not yet.');
        return { sku, count, attempt: message.attempt };
      }`),
      { type: 'batch', count: 3, wait: '1h' },
    ],
    { retry: { delay: '1ms' } },
  );
  const csv = 'sku,qty\na,1\nlate,1\na,1\nnever,1\nb,1\n';
  const network = await deploy(file);
  await network.send(csv);
  const received = { out: bodies(...(await network.receive(1))) };
  const deadLetters = (await network.deadLetters()).map(({ to, failure, message }) => ({
    to,
    code: failure.code,
    body: message.body,
  }));
  expect(deadLetters).toHaveLength(1);
  expect(await failuresOf(tenant, file, { steps: send(csv), expect: { received, deadLetters } })).toEqual([]);
});

it('moves its own clock for held messages, retries and expiry, and stops a lane at a halt', async ({ tenant }) => {
  const held = chain([
    { type: 'dedupe', window: '1h' },
    { type: 'batch', wait: '24h' },
  ]);
  const steps = [...send(1, 1, 2), { wait: '2h' }, ...send(1), { wait: '23h' }, ...send(3)];
  expect(await failuresOf(tenant, held, { steps, expect: { received: { out: bodies([1, 2, 1], [3]) } } })).toEqual([]);

  const strict = chain(
    { type: 'http-request', url: 'https://example.com/' },
    { onExhausted: 'halt', retry: { delay: '1h', attempts: 2 } },
  );
  const test = {
    stubs: { step1: [{ fail: 'Once.' }, { send: bodies('A') }, { fail: 'No.' }, { fail: 'Still no.' }] },
    steps: send('a', 'b', 'c'),
    expect: { received: { out: bodies('A') }, halts: [{ to: 'step1', error: 'Still no.', body: 'b' }] },
  };
  expect(await failuresOf(tenant, strict, test)).toEqual([]);
  expect(await failuresOf(tenant, strict, { ...test, expect: {} })).toMatchObject([
    { path: 'expect.halts', detail: 'Expected 0 halts, and got 1.' },
  ]);
});

it('tells an exact body from a partial one', async ({ tenant }) => {
  const body = { id: 1, lines: [{ sku: 'a', qty: 2 }], note: null };
  const cases = [
    [{ body: { note: null, lines: [{ qty: 2, sku: 'a' }], id: 1 } }, undefined],
    [{ body: JSON.stringify(body), type: 'text', group: null }, undefined],
    [{ match: { lines: [{ qty: 2 }] } }, undefined],
    [{ body: { id: 1, note: null } }, '[0].body.lines'],
    [{ body: JSON.stringify(body, null, 1) }, '[0].body'],
    [{ match: { id: '1' } }, '[0].match.id'],
    [{ match: { lines: [] } }, '[0].match.lines[0]'],
    [{ match: { missing: null } }, '[0].match.missing'],
    [{ attributes: { kind: 'order' } }, '[0].attributes.kind'],
  ];
  const tests = cases.map(([one], index) => [
    `case ${index}`,
    { steps: send(body), expect: { received: { out: [one] } } },
  ]);
  const report = await ok(post(tenant, chain(), Object.fromEntries(tests)));
  expect(report.tests.map(({ failures }) => failures[0]?.detail)).toEqual(
    cases.map(([, path]) => path && `The first difference is at ${path}.`),
  );
});

it('ends a test that grows or never rests, and refuses a file that is not valid', async ({ tenant }) => {
  const detailOf = async (file, test) => (await failuresOf(tenant, file, { expect: {}, ...test }))[0].detail;
  const splitting = chain(processor('export default () => Array(10001).fill(1)'));
  expect(await detailOf(splitting, { steps: send('a') })).toMatch(/more than 10,000 messages/);
  const long = chain(Array(40).fill({ type: 'external' }));
  const stubs = Object.fromEntries(Object.keys(long.nodes).map((name) => [name, 'pass']));
  expect(await detailOf(long, { stubs, steps: send('x'.repeat(1e6)) })).toMatch(/more than 32 MiB/);
  const down = chain({ type: 'http-request', url: 'https://example.com/' });
  const test = { fetch: [{ url: 'https://example.com', status: 503 }], steps: send('a'), expect: {} };
  // Whichever of the limits on runs and on time comes first.
  expect(await detailOf(down, test)).toMatch(/(not come to rest|took more than).*intake → step1 was failing.*503/);

  expectProblem(await post(tenant, chain(), undefined), 422, 'NO_TESTS');
  expectProblem(await post(tenant, down, { test }, { only: 'tset' }), 422, 'NO_SUCH_TEST');
  expectProblem(await post(tenant, chain(), { test: { steps: [] } }), 422, 'INVALID_NETWORK');
});
