import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';
import { LIMITS, Outage } from '@millrace/engine';
import { expect, it, onTestFinished } from 'vitest';
import { Egress } from './egress.ts';
import { parseRules } from './guard.ts';

const SECOND_LOOPBACK = process.platform === 'darwin' ? '::1' : '127.0.0.2';

async function serve(answer = (response) => response.end('ok'), host = '127.0.0.1') {
  const seen = { requests: [], connections: 0 };
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    seen.requests.push({ method, url, headers, body: await text(request) });
    answer(response, url);
  }).on('connection', () => seen.connections++);
  await once(server.listen(0, host), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const { port } = server.address();
  return Object.assign(seen, { port, close, url: `http://${host.includes(':') ? `[${host}]` : host}:${port}` });
}

function fetcher(ranges = ['127.0.0.1'], callMs = undefined) {
  const egress = new Egress(parseRules({ allow: ranges }), callMs);
  onTestFinished(() => egress.close());
  return (url, request) => egress.fetch({ url, ...request });
}

const redirect = (status, location) => (response) => response.writeHead(status, { location }).end();
const failure = (pending) =>
  pending.then(
    () => expect.unreachable('The call succeeded.'),
    (error) => error,
  );
const bodyOf = ({ body }) => Buffer.from(body).toString();

it('sends the request as given, and resolves with any status', async () => {
  const server = await serve((response) => response.writeHead(503, { 'Set-Cookie': ['a=1', 'b=2'] }).end('später'));
  const headers = Object.entries({ 'X-Key': 'k', Host: 'elsewhere', 'Content-Length': '1' });
  const response = await fetcher()(`http://localhost:${server.port}/a b?q=é#top`, {
    method: 'put',
    headers,
    body: 'é',
  });
  expect(server.requests).toMatchObject([
    { method: 'PUT', url: '/a%20b?q=%C3%A9', headers: { 'x-key': 'k', host: `localhost:${server.port}` }, body: 'é' },
  ]);
  expect(response).toMatchObject({ status: 503, redirected: false });
  expect(response.headers.filter(([name]) => name === 'set-cookie').map(([, value]) => value)).toEqual(['a=1', 'b=2']);
  expect(bodyOf(response)).toBe('später');
});

it.each(['127.0.0.1', 'localhost', '127.1', '2130706433', '0x7f.0.0.1', '[::ffff:127.0.0.1]'])(
  'refuses %s without connecting, and names the flag',
  async (host) => {
    const server = await serve();
    for (const scheme of ['http', 'https']) {
      const error = await failure(fetcher([])(`${scheme}://${host}:${server.port}`));
      expect(error).toMatchObject({ code: 'EGRESS_REFUSED', message: expect.stringContaining('--allow-egress') });
      expect(error).not.toBeInstanceOf(Outage);
    }
    expect(server.connections).toBe(0);
  },
);

it('suggests a flag that works', async () => {
  const server = await serve();
  for (const host of ['127.0.0.1', '[::ffff:127.0.0.1]']) {
    const { fix } = await failure(fetcher([])(`http://${host}:${server.port}`));
    const [, range] = /--allow-egress (\S+)\.$/.exec(fix);
    expect((await fetcher([range])(server.url)).status).toBe(200);
  }
});

it('checks where a redirect leads', async () => {
  const inner = await serve(undefined, SECOND_LOOPBACK);
  const outer = await serve(redirect(302, inner.url));
  expect(await failure(fetcher()(outer.url))).toMatchObject({ code: 'EGRESS_REFUSED' });
  expect(inner.connections).toBe(0);
  const response = await fetcher(['127.0.0.1', SECOND_LOOPBACK])(outer.url);
  expect(response).toMatchObject({ status: 200, redirected: true, url: `${inner.url}/` });
});

it.each([
  [302, 'GET', ''],
  [303, 'GET', ''],
  [307, 'POST', 'order'],
])('follows a %i with a %s, and keeps credentials from the other origin', async (status, method, body) => {
  const target = await serve();
  const first = await serve((response, url) =>
    redirect(...(url === '/' ? [308, '/b'] : [status, target.url]))(response),
  );
  const headers = Object.entries({ authorization: 'secret', 'x-api-key': 'secret' });
  await fetcher()(first.url, { method: 'POST', headers, body: 'order' });
  expect(first.requests[1]).toMatchObject({ url: '/b', headers: Object.fromEntries(headers), body: 'order' });
  expect(target.requests).toMatchObject([{ method, body }]);
  expect(JSON.stringify(target.requests)).not.toContain('secret');
});

it('stops at a redirect when asked to, and in a loop', async () => {
  const { url, requests } = await serve(redirect(302, '/'));
  const fetch = fetcher();
  expect(await failure(fetch(url))).toMatchObject({ code: 'FETCH_REDIRECT' });
  expect(requests).toHaveLength(21);
  expect(await failure(fetch(url, { redirect: 'error' }))).toMatchObject({ code: 'FETCH_REDIRECT' });
  expect(await fetch(url, { redirect: 'manual' })).toMatchObject({ status: 302 });
});

it.each([
  ['a reset', (response) => response.socket.resetAndDestroy()],
  ['an answer cut short', (response) => response.writeHead(200).write('half', () => response.destroy())],
])('calls %s an outage, and does not resend', async (_, answer) => {
  const server = await serve(answer);
  expect(await failure(fetcher()(`${server.url}/?token=secret`))).toSatisfy(
    (error) => error instanceof Outage && !error.message.includes('secret'),
  );
  expect(server.requests).toHaveLength(1);
});

it('calls a closed port an outage', async () => {
  const server = await serve();
  server.close();
  expect(await failure(fetcher()(server.url))).toBeInstanceOf(Outage);
});

it("calls a time-out an outage, whether ours or the caller's", async () => {
  const { url } = await serve((response, path) => path === '/body' && response.write('half'));
  const calls = [
    fetcher(undefined, 100)(url),
    fetcher(undefined, 100)(`${url}/body`),
    fetcher()(url, { signal: AbortSignal.timeout(100) }),
  ];
  for (const error of await Promise.all(calls.map(failure))) {
    expect(error).toMatchObject({ name: 'Outage', message: expect.stringContaining('timed out') });
  }
});

it("hangs up when the caller aborts, with the caller's reason", async () => {
  const caller = new AbortController();
  const reason = new Error('Stopping.');
  let closed = false;
  const { url } = await serve((response) => {
    response.on('close', () => {
      closed = true;
    });
    caller.abort(reason);
  });
  expect(await failure(fetcher()(url, { signal: caller.signal }))).toBe(reason);
  await expect.poll(() => closed).toBe(true);
});

it.each([
  ['identity', (bytes) => bytes],
  ['gzip', gzipSync],
  ['br', (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } })],
])('reads an answer in %s up to the limit, and not one byte more', async (encoding, encode) => {
  const { url } = await serve((response, path) =>
    response.writeHead(200, { 'content-encoding': encoding }).end(encode(Buffer.alloc(Number(path.slice(1)), 'x'))),
  );
  const fetch = fetcher();
  const { body } = await fetch(`${url}/${LIMITS.readableBytes}`);
  expect(Buffer.alloc(LIMITS.readableBytes, 'x').equals(body)).toBe(true);
  expect(await failure(fetch(`${url}/${LIMITS.readableBytes + 1}`))).toMatchObject({ code: 'FETCH_TOO_LARGE' });
});

it.each([
  ['is not HTTP', (response) => response.socket.end('220 mail ready\r\n')],
  ['is not the gzip that it claims', (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end('no')],
])('faults on an answer that %s', async (_, answer) => {
  expect(await failure(fetcher()((await serve(answer)).url))).toMatchObject({ code: 'FETCH_BAD_ANSWER' });
});

it('faults on a bad request, sends nothing, and repeats no secret', async () => {
  const { url, port, requests } = await serve();
  const fetch = fetcher();
  for (const request of [
    { url: '/secret' },
    { url: `ftp://127.0.0.1:${port}/secret` },
    { url: `http://me:secret@127.0.0.1:${port}` },
    { body: 'secret' },
    { method: 'GET /secret' },
    { method: 'CONNECT' },
    { headers: [['x-key', 'secret\r\nx-other: 1']] },
    { headers: [['x-key', 'secret€']] },
    { headers: [['x key', 'secret']] },
  ]) {
    const error = await failure(fetch(url, request));
    expect(error, JSON.stringify(request)).toMatchObject({ code: 'FETCH_BAD_REQUEST' });
    expect(error.message).not.toContain('secret');
  }
  expect(requests).toEqual([]);
});
