import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { itWith, ok } from '../support/fixtures.ts';
import { startHttp } from './support/http.ts';

const it = itWith({ allowEgress: ['127.0.0.1/32'] });
const WAIT = { timeout: 30_000 };

const polling = (fields) => ({
  nodes: { tick: { type: 'timer', every: '1d' }, poll: { type: 'http-poll', ...fields }, out: { type: 'external' } },
  edges: [
    { from: 'tick', to: 'poll', retry: { delay: '10ms', maxDelay: '50ms' } },
    { from: 'poll', to: 'out' },
  ],
});
const rowsTo = (last, first = 1) => Array.from({ length: last - first + 1 }, (_, at) => `{"id":${first + at}}`);
const fire = (network) => ok(network.post('/nodes/tick/fire'));
const cursorOf = async (network) => (await ok(network.get('/nodes/poll/cursor'))).cursor ?? null;

/** All that has been sent, once the poll is over. */
async function harvest(network) {
  await expect.poll(() => network.edge('tick', 'poll'), WAIT).toMatchObject({ depth: 0 });
  return network.receive((await network.edge('poll', 'out')).depth);
}
const pollOnce = (network) => fire(network).then(() => harvest(network));

/** Three rows a page, with an ETag of the body alone and no Link on a 304. */
function linkedPage(rows, { url, headers }) {
  const page = Number(url.searchParams.get('page') ?? 1);
  const body = `[${rows.slice(page * 3 - 3, page * 3)}]`;
  const etag = `"${createHash('sha256').update(body).digest('hex')}"`;
  if (headers['if-none-match'] === etag) return { status: 304 };
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  const link = `</a,b>; title="x, rel=next"; rel=prev, <${next}>; rel="next last"`;
  return { body, headers: { etag, ...(rows.length > page * 3 && { link }) } };
}

it('follows links, keeps digits, sends each item once, and sees past a 304', async ({ deploy }) => {
  const rows = ['{"id":9007199254740993,"amt":100.10}', '{"id":9007199254740992}', ...rowsTo(6, 3)];
  const statuses = [];
  const api = await startHttp((request) => {
    const reply = linkedPage(rows, request);
    statuses.push(reply.status ?? 200);
    return reply;
  });
  const network = await deploy(polling({ url: api.origin, key: 'id' }));
  expect(await pollOnce(network)).toEqual(rows);
  rows.push(...rowsTo(7, 7));
  expect(await pollOnce(network)).toEqual(['{"id":7}']);
  expect(await pollOnce(network)).toEqual([]);
  expect(statuses).toEqual([200, 200, 304, 200, 200, 304, 304, 304]);
  rows.unshift('{"id":0}', '{"name":"no id"}');
  expect(await pollOnce(network)).toEqual(['{"id":0}']);
  rows.push('{"id":7,"changed":true}');
  expect(await pollOnce(network)).toEqual([]);
  expect(await network.deadLetters()).toMatchObject([{ message: { body: '{"name":"no id"}' } }]);
});

it('keeps its cursor while the source answers 500, then sends the three new rows once (field case 12)', async ({
  deploy,
}) => {
  const rows = rowsTo(5);
  let isBroken = false;
  const api = await startHttp(({ url }) => {
    const after = Number(url.searchParams.get('after')?.slice(3) ?? 0);
    const end = Math.min(after + 2, rows.length);
    const body = `{"data":[${rows.slice(after, end)}],"meta":{"next":"a&+${end}","more":${end < rows.length}}}`;
    return isBroken ? { status: 500 } : { body };
  });
  const next = { path: 'meta.next', parameter: 'after', more: 'meta.more' };
  const network = await deploy(polling({ url: api.origin, items: 'data', next, startAt: 'last-page' }));
  expect(await pollOnce(network)).toEqual(rows);
  isBroken = true;
  rows.push(...rowsTo(8, 6));
  expect(await pollOnce(network)).toEqual([]);
  expect(await cursorOf(network)).toBe('a&+5');
  isBroken = false;
  api.requests.length = 0;
  expect(await pollOnce(network)).toEqual(rowsTo(8, 6));
  expect(api.requests).toHaveLength(2);
  expect(await pollOnce(network)).toEqual([]);
  await ok(network.post('/nodes/poll/cursor/reset', { cursor: 'a&+6' }));
  expect(await pollOnce(network)).toEqual(rowsTo(8, 7));
  await ok(network.post('/nodes/poll/cursor/reset'));
  expect(await pollOnce(network)).toEqual(rows);
});

it('carries on from its page after an outage and a kill -9, with no secret in its cursor', async ({
  server,
  tenant,
  deploy,
}) => {
  const rows = rowsTo(20);
  const trouble = { 2: ['reset', { status: 503 }], 4: ['hang'] };
  const pagesAsked = () => api.requests.map(({ url }) => url.searchParams.get('page') ?? 1).join('');
  const api = await startHttp((request) => {
    if (request.url.searchParams.get('key') !== 'dummy key') return { status: 403 };
    return trouble[request.url.searchParams.get('page')]?.shift() ?? linkedPage(rows, request);
  });
  await ok(tenant.put('/secrets/key', { value: 'dummy key' }));
  const network = await deploy(polling({ url: api.origin, query: { key: 'secret://key' } }));
  await fire(network);
  await expect.poll(pagesAsked, WAIT).toBe('122234');
  await server.kill();
  api.down();
  await server.restart();
  await expect.poll(() => network.edge('tick', 'poll'), WAIT).toMatchObject({ state: 'waiting' });
  expect(await cursorOf(network)).toBe('?key=(set)&page=4');
  await api.up();
  expect(await harvest(network)).toEqual(rows);
  expect(pagesAsked()).toBe('1222344567');
  expect(await network.deadLetters()).toEqual([]);
});

it('gives another origin no credentials, by a link or by a redirect', async ({ deploy }) => {
  const other = await startHttp(({ target }) => ({
    body: { list: [target], next: target === '/2' ? '3' : `${api.origin}/4` },
  }));
  const api = await startHttp(({ target }) => {
    if (target === '/4') return { body: { list: [target], next: null } };
    if (target === '/0') return { body: { list: [target], next: '/1' } };
    return { status: 302, headers: { location: `${other.origin}/2` } };
  });
  const credentials = { auth: { type: 'bearer', token: 'dummy-token' }, headers: { 'X-Api-Key': 'dummy-key' } };
  const network = await deploy(
    polling({ url: `${api.origin}/0`, items: 'list', next: { path: 'next' }, ...credentials }),
  );
  expect(await pollOnce(network)).toEqual(['"/0"', '"/2"', '"/3"', '"/4"']);
  expect(JSON.stringify(other.requests)).not.toContain('dummy');
  for (const { headers } of api.requests) {
    expect(headers).toMatchObject({ authorization: 'Bearer dummy-token', 'x-api-key': 'dummy-key' });
  }
});

it('names what is wrong with a list, and passes over none of it', async ({ deploy }) => {
  const api = await startHttp(({ url }) => {
    const page = Number(url.searchParams.get('page'));
    const bodies = { '/circle': [page], '/html': '<html>', '/moved': { rows: [1] }, '/long': Array(10_001).fill(1) };
    return { body: bodies[url.pathname], headers: { link: `<?page=${(page % 3) + 1}>; rel=next` } };
  });
  for (const [name, items, code, sent] of [
    ['circle', undefined, 'HTTP_PAGES_ENDLESS', ['0', '1', '2', '3']],
    ['html', undefined, 'BODY_NOT_JSON', []],
    ['moved', 'data', 'no list at data', []],
    ['long', undefined, 'limit of 10000', []],
  ]) {
    const network = await deploy(polling({ url: `${api.origin}/${name}`, items }), name);
    expect(await pollOnce(network)).toEqual(sent);
    expect(JSON.stringify(await network.deadLetters())).toContain(code);
  }
});

it('tests the connections of both clients, and changes nothing', async ({ deploy }) => {
  const api = await startHttp((request) =>
    request.headers.authorization === 'Bearer dummy-token' ? linkedPage(rowsTo(4), request) : { status: 401 },
  );
  const network = await deploy(polling({ url: api.origin }));
  const test = (type, token) => {
    const node = { type, url: api.origin, auth: { type: 'bearer', token } };
    return ok(network.post('/test-connection', { file: { nodes: { node } }, node: 'node' }));
  };
  expect(await test('http-poll', 'dummy-token')).toMatchObject({
    ok: true,
    detail: expect.stringContaining('3 items'),
  });
  expect(await test('http-request', 'dummy-token')).toMatchObject({ ok: true });
  expect(api.requests.map(({ method }) => method)).toEqual(['GET', 'HEAD']);
  for (const type of ['http-poll', 'http-request']) {
    expect(await test(type, 'wrong')).toMatchObject({ ok: false, failure: { code: 'HTTP_UNAUTHORIZED' } });
  }
  api.down();
  expect(await test('http-request', 'dummy-token')).toMatchObject({ ok: false, failure: { code: 'FETCH_FAILED' } });
});

it('sets aside an item that breaks its enforced type, goes on, and sends it on a replay', async ({ tenant }) => {
  const api = await startHttp(() => ({ body: '[{"id":1},{"id":"two"},{"id":3}]' }));
  await ok(tenant.put('/types/row', { enforce: true, schema: { properties: { id: { type: 'integer' } } } }));
  const network = await tenant.deploy(polling({ url: api.origin, key: 'id', sends: 'row' }), 'typed');
  expect(await pollOnce(network)).toEqual(['{"id":1}', '{"id":3}']);
  expect(await pollOnce(network)).toEqual([]);
  const { items } = await ok(network.get('/dead-letters'));
  expect(items).toMatchObject([{ from: 'poll', to: 'out', failure: { code: 'TYPE_MISMATCH' } }]);
  await ok(network.post('/dead-letters/replay', {}));
  expect(await network.receive(1)).toEqual(['{"id":"two"}']);
});
