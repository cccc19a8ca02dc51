import { randomBytes } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import { chain, itWith, ok } from '../support/fixtures.ts';
import { startHttp } from './support/http.ts';

const it = itWith({ allowEgress: ['127.0.0.1/32'] });
const QUICK = { retry: { delay: '10ms', maxDelay: '50ms' } };
const ONCE = { retry: { ...QUICK.retry, attempts: 1 } };
const WAIT = { timeout: 30_000 };

const lookup = (fields, edge = QUICK) => chain({ type: 'http-request', ...fields }, edge);
const sink = (fields, edge = QUICK) => ({
  nodes: { intake: { type: 'external' }, step1: { type: 'http-request', ...fields } },
  edges: [{ from: 'intake', to: 'step1', ...edge }],
});
const bodiesOf = (api) => api.requests.map(({ body }) => String(body));
const edgeOf = (network) => network.edge('intake', 'step1');
const drained = (network) => expect.poll(() => edgeOf(network), WAIT).toMatchObject({ depth: 0 });
const failuresOf = async (network) =>
  (await network.deadLetters()).map(({ failure, error }) => `${failure.code} ${error}`).sort();
const stuckOn = (network, code) =>
  expect.poll(async () => JSON.stringify(await edgeOf(network)), WAIT).toMatch(new RegExp(`"waiting".*${code}`));

it('repeats a refused third of five with the same key, before the fourth (field case 5)', async ({ deploy }) => {
  const api = await startHttp(() => ({ status: api.requests.length === 3 ? 500 : 204 }));
  const network = await deploy(sink({ url: api.origin, logDeliveries: true }));
  await network.send('1', '2', '3', '4', '5');
  await drained(network);
  expect(bodiesOf(api)).toEqual(['1', '2', '3', '3', '4', '5']);
  const keys = api.requests.map(({ headers }) => headers['idempotency-key']);
  expect(keys[3]).toBe(keys[2]);
  expect(new Set(keys).size).toBe(5);
  expect((await network.status()).nodes.step1).toMatchObject({ received: 5, failed: 1, filtered: 0 });
  const { items } = await ok(network.get('/nodes/step1/logs'));
  expect(items.reverse().map(({ text }) => text.slice(-3))).toEqual(['204', '204', '500', '204', '204', '204']);
  expect(items[2]).toMatchObject({ level: 'warn', text: expect.stringContaining(keys[2]) });
});

it('uses no attempt in any outage, waits as it is told, and repeats only the request that kill -9 cut', async ({
  server,
  deploy,
}) => {
  const script = [{}, ...[408, 502, 503, 504, 401].map((status) => ({ status })), 'reset', {}, 'hang'];
  const api = await startHttp(() => script.shift() ?? {});
  const network = await deploy(sink({ url: api.origin }, ONCE));
  await network.send('a', 'b', 'c', 'd');
  await expect.poll(() => bodiesOf(api).at(-1), WAIT).toBe('c');
  await server.kill();
  api.down();
  await server.restart();
  await stuckOn(network, 'FETCH_FAILED');
  await api.up();
  await drained(network);
  expect(bodiesOf(api).join('')).toBe('abbbbbbbccd');
  expect(new Set(api.requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(4);
  expect(await network.deadLetters()).toEqual([]);

  script.push('hang', ...Array(10).fill({ status: 429, headers: { 'retry-after': '600' } }));
  await network.redeploy(sink({ url: api.origin, timeout: '1s' }, ONCE));
  await network.send('e');
  await stuckOn(network, 'answered 429');
  expect(Date.parse((await edgeOf(network)).retryAt)).toBeGreaterThan(Date.now() + 500_000);
});

it('keeps message text as text in a path, a query and a header', async ({ deploy }) => {
  const api = await startHttp();
  const fields = {
    url: `${api.origin}/items/{{ body.name }}/x?id={{ body.id }}`,
    query: { q: '{{ body.name }}', n: 5 },
    headers: { 'X-Note': '{{ attributes.note }}' },
  };
  const network = await deploy(sink(fields, ONCE));
  const name = '../a b?c=1&n=6#{{ id }}%2e+é';
  const message = (text, note = 'voilà') => ({
    body: `{"id":9007199254740993,"name":${JSON.stringify(text)}}`,
    attributes: { note },
  });
  await network.send(
    ...[name, '..', '', null, 'x'.repeat(9000)].map((text) => message(text)),
    message('fine', 'a\r\nX-Other: 1'),
  );
  await drained(network);
  expect(api.requests).toHaveLength(1);
  const [{ target, url, headers }] = api.requests;
  expect(target.split('?')[0]).toBe(`/items/${encodeURIComponent(name)}/x`);
  expect([...url.searchParams].flat()).toEqual(['id', '9007199254740993', 'q', name, 'n', '5']);
  expect(Buffer.from(headers['x-note'], 'latin1').toString()).toBe('voilà');
  expect(headers['content-type']).toBe('application/json');
  expect((await failuresOf(network)).map((text) => /HTTP_BAD_VALUE|PLACEHOLDER_MISSING/.exec(text)?.[0])).toEqual([
    ...Array(4).fill('HTTP_BAD_VALUE'),
    'PLACEHOLDER_MISSING',
  ]);
  for (const bad of ['http://{{ body.host }}/', `${api.origin}{{ body.x }}`, `${api.origin}/{{ nope }}`, 'orders']) {
    const { body } = await network.put('', sink({ url: bad }));
    expect(body.errors, bad).toMatchObject([{ path: 'nodes.step1.url' }]);
  }
});

it('looks things up, and passes on the response or puts it in the message', async ({ deploy }) => {
  const answers = {
    '/1': { body: '{"credit":100.10}', headers: { 'content-type': 'application/json' } },
    '/2': { status: 404, body: 'None.' },
    '/3': { body: Buffer.from('caf\xe9', 'latin1'), headers: { 'content-type': 'text/plain; charset=iso-8859-1' } },
    '/4': { body: Buffer.from([0xff, 0]) },
  };
  const api = await startHttp(({ target }) => answers[target]);
  const auth = { type: 'basic', user: 'zoë', password: 'a:b' };
  const fields = { url: `${api.origin}/{{ body.n }}`, method: 'GET', alsoAccept: [404], auth };
  const network = await deploy(lookup(fields));
  const { trackingIds } = await network.send('{"n":1}', '{"n":2}', '{"n":3}', '{"n":4}');
  expect(await network.receiveMessages(4)).toMatchObject([
    { body: '{"credit":100.10}', type: 'json', attributes: { httpStatus: 200 }, trackingId: trackingIds[0] },
    { body: 'None.', attributes: { httpStatus: 404 } },
    { body: 'café', type: 'text' },
    { body: '/wA=', type: 'binary' },
  ]);
  expect(api.requests[0].headers.authorization).toBe(`Basic ${Buffer.from('zoë:a:b').toString('base64')}`);
  await network.redeploy(lookup({ ...fields, into: 'customer' }));
  await network.send('{"n":1,"id":9007199254740993}', '{"n":2}');
  expect(await network.receive(2)).toEqual([
    '{"n":1,"id":9007199254740993,"customer":{"credit":100.10}}',
    '{"n":2,"customer":null}',
  ]);
});

it('keeps an OAuth token until it expires or is refused, and shows no credential', async ({ tenant, deploy }) => {
  const provider = { isOpen: false, life: 3600, issued: 0, revoked: 0 };
  const issuer = await startHttp(({ headers }) =>
    provider.isOpen && headers.authorization === `Basic ${btoa('shop:dummy%2Bsecret')}`
      ? { body: { access_token: `token-${++provider.issued}`, expires_in: provider.life } }
      : { status: 400, body: `invalid_client ${headers.authorization}` },
  );
  const api = await startHttp(({ headers: { authorization }, body }) => {
    if (authorization === `Bearer token-${provider.revoked}`) return { status: 401 };
    return { status: String(body) === 'bad' ? 400 : 200, body: authorization };
  });
  await ok(tenant.put('/secrets/client', { value: 'dummy+secret' }));
  const auth = {
    type: 'oauth',
    tokenUrl: issuer.origin,
    clientId: 'shop',
    clientSecret: 'secret://client',
    scope: 'a b',
  };
  const network = await deploy(lookup({ url: api.origin, auth }, ONCE));
  await network.send('1', 'bad', '2');
  await stuckOn(network, 'invalid_client Basic \\[secret\\]');
  provider.isOpen = true;
  expect(await network.receive(2)).toEqual(['Bearer token-1', 'Bearer token-1']);
  expect(await failuresOf(network)).toEqual([expect.stringContaining('answered 400: Bearer [secret]')]);
  expect(String(issuer.requests[0].body)).toBe('grant_type=client_credentials&scope=a+b');
  Object.assign(provider, { revoked: 1, life: 0.001 });
  await network.send('3', '4');
  expect(await network.receive(2)).toEqual(['Bearer token-2', 'Bearer token-3']);
});

it('signs so that the standardwebhooks package verifies, with the message id as webhook-id', async ({ deploy }) => {
  const api = await startHttp();
  const encoded = `whsec_${randomBytes(24).toString('base64')}`;
  for (const [signingSecret, verifier] of [
    [encoded, new Webhook(encoded)],
    ['dummy plain secret', new Webhook('dummy plain secret', { format: 'raw' })],
  ]) {
    const network = await deploy(sink({ url: api.origin, signingSecret, headers: { 'x-id': '{{ id }}' } }));
    await network.send('{"name":"Zoë"}');
    await drained(network);
    const { body, headers } = api.requests.pop();
    expect(verifier.verify(body, headers)).toEqual({ name: 'Zoë' });
    expect([headers['webhook-id'], headers['idempotency-key']]).toEqual([headers['x-id'], headers['x-id']]);
  }
});

it('sends a spilled body whole or not at all, and takes no redirect for a delivery', async ({ deploy }) => {
  const api = await startHttp(({ body }) => (body.length === 1 ? { status: 302, headers: { location: '/' } } : {}));
  const file = sink({ url: api.origin, auth: { type: 'bearer', token: 'dummy-token' } }, ONCE);
  file.nodes.intake.sends = 'binary';
  const network = await deploy(file);
  const largest = randomBytes(12 * 1024 ** 2);
  for (const body of [largest, Buffer.alloc(largest.length + 1), 'r']) {
    await ok(network.post('/nodes/intake/messages', body));
  }
  await drained(network);
  expect(api.requests.map(({ body }) => body.length)).toEqual([largest.length, 1]);
  expect(api.requests[0].body.equals(largest)).toBe(true);
  expect(api.requests[0].headers.authorization).toBe('Bearer dummy-token');
  expect(await failuresOf(network)).toEqual([
    expect.stringContaining('BODY_TOO_LARGE'),
    expect.stringContaining('answered 302'),
  ]);
});
