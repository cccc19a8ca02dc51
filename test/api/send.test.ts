import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { apiAt, chain, it, ok } from '../support/fixtures.ts';
import { expectProblem, INLINE_BYTES, openPost } from './support.ts';

const MESSAGES = '/nodes/intake/messages';
const BATCHES = '/nodes/intake/batches';
const asHeader = (text) => Buffer.from(text).toString('latin1');

describe('one message', () => {
  it('arrives byte for byte, whatever its Content-Type', async ({ deploy }) => {
    const network = await deploy(chain());
    const sent = {
      'application/json': '{"id": 9007199254740993, "amt": 100.10',
      'application/x-www-form-urlencoded': 'a=1+2&b=%zz',
      'not a type': 'é😀\0\r\n',
      'text/plain': '',
    };
    for (const [type, body] of Object.entries(sent)) {
      const reply = await network.post(MESSAGES, body, { 'content-type': type });
      expect(reply).toMatchObject({ status: 202, body: { trackingIds: [expect.any(String)], duplicates: 0 } });
    }
    expect(await network.receive(4)).toEqual(Object.values(sent));
  });

  it('is sent once for one key, which means the same in a header and in a batch', async ({ deploy }) => {
    const network = await deploy(chain());
    const headers = { 'idempotency-key': asHeader('clé-東京'), 'millrace-group': asHeader('Zürich 😀') };
    const first = await ok(network.post(MESSAGES, 'a', headers));
    expect(await ok(network.post(MESSAGES, 'a', headers))).toEqual({ ...first, duplicates: 1 });
    expect(await network.send({ body: 'a', key: 'clé-東京' })).toMatchObject({ duplicates: 1 });
    expect((await network.lease()).messages).toMatchObject([{ group: 'Zürich 😀', trackingId: first.trackingIds[0] }]);
  });

  it('is decoded from the declared charset', async ({ deploy }) => {
    const network = await deploy(chain());
    await ok(network.post(MESSAGES, Buffer.from('café', 'latin1'), { 'content-type': 'text/csv; charset=ISO-8859-1' }));
    await ok(network.post(MESSAGES, Buffer.from('東京', 'utf16le'), { 'content-type': 'text/x;Charset="utf-16le"' }));
    expect(await network.receive(2)).toEqual(['café', '東京']);
  });

  it('is stored as Base64 when its node sends binary', async ({ deploy }) => {
    const file = chain();
    file.nodes.intake.sends = 'binary';
    const network = await deploy(file);
    const files = [Buffer.from([0xff, 0, 0xfe, 1]), randomBytes(700_001)];
    for (const bytes of files) await ok(network.post(MESSAGES, bytes));
    expect(await network.receive(2)).toEqual(files.map((bytes) => bytes.toString('base64')));
  });

  it('is refused, and nothing is stored, when it is not what it says', async ({ deploy }) => {
    const network = await deploy(chain());
    expectProblem(await network.post(MESSAGES, Buffer.from('café', 'latin1')), 400);
    expectProblem(await network.post(MESSAGES, Buffer.from('a😀').subarray(0, 4)), 400);
    expectProblem(await network.post(MESSAGES, 'a', { 'content-type': 'text/plain; charset=klingon' }), 400);
    expectProblem(await network.post(MESSAGES, gzipSync('a'), { 'content-encoding': 'gzip' }), 415);
    expectProblem(await network.post(MESSAGES, 'a', { 'millrace-group': '\xe9' }), 400, 'MALFORMED_HEADER');
    expectProblem(await network.post(MESSAGES, 'a', { 'idempotency-key': 'k'.repeat(513) }), 422);
    expectProblem(await network.post('/nodes/nobody/messages', 'a'), 404);
    expect(await network.edge()).toMatchObject({ depth: 0 });
  });

  it('is refused by a node with no edge to carry it', async ({ deploy }) => {
    const network = await deploy(chain());
    expectProblem(await network.post('/nodes/out/messages', 'a'), 409);
    expectProblem(await network.post('/nodes/out/batches', { messages: [{ body: 'a' }] }), 409);
  });

  it('is refused before its first byte when it declares more than 5 GiB', async ({ deploy }) => {
    const { reply, leave } = openPost(await deploy(chain()), MESSAGES, { 'content-length': 5 * 2 ** 30 + 1 });
    expectProblem(await reply(), 413);
    leave();
  });

  it('is refused in mid-upload with an answer, even to a sender that writes everything first', async ({ deploy }) => {
    const network = await deploy(chain());
    const { upload, reply } = openPost(network, MESSAGES);
    upload.write(Buffer.alloc(2 * INLINE_BYTES, 'a'));
    upload.end(Buffer.alloc(24 * 2 ** 20, 0xff));
    const [answer] = await Promise.all([reply(), once(upload, 'finish')]);
    expectProblem(answer, 400);
    expect(await network.edge()).toMatchObject({ depth: 0 });
  });

  it('is not stored in part when its sender leaves', async ({ deploy, server }) => {
    const network = await deploy(chain());
    const { upload, leave } = openPost(network, MESSAGES, { 'idempotency-key': 'k' });
    await new Promise((resolve) => upload.write(Buffer.alloc(8 * 2 ** 20, 'a'), resolve));
    leave();
    expect(await ok(network.post(MESSAGES, 'whole', { 'idempotency-key': 'k' }))).toMatchObject({ duplicates: 0 });
    expect((await network.lease()).messages).toMatchObject([{ body: 'whole' }]);
    expect(server.output()).not.toContain('A request failed');
  });
});

describe('a batch', () => {
  it('takes 10,000 messages, in order', async ({ deploy }) => {
    const network = await deploy(chain());
    const sent = Array.from({ length: 10_000 }, (_, index) => `${index}`);
    expect(new Set((await network.sendFrom('intake', sent)).trackingIds).size).toBe(10_000);
    expect(await network.receive(10_000)).toEqual(sent);
  });

  it('carries groups and attributes, and may start with a byte order mark', async ({ deploy }) => {
    const network = await deploy(chain());
    const attributes = '{"__proto__":"x","n":1.5,"yes":true,"none":null}';
    const body = `\\"${'['.repeat(100)}`;
    await ok(network.post(BATCHES, `\ufeff{"messages":[{"body":"${body}","group":"g","attributes":${attributes}}]}`));
    const [message] = await network.receiveMessages(1);
    expect(message).toMatchObject({ body: body.slice(1), group: 'g', source: 'intake', attempt: 1, parents: [] });
    expect(JSON.stringify(message.attributes)).toBe(attributes);
    await ok(network.post(BATCHES, { messages: [{ body: 'as it was received', group: null }] }));
    expect(await network.receiveMessages(1)).toMatchObject([{ group: null }]);
  });

  it('is sent once for one Idempotency-Key, and each message once for its own key', async ({ deploy }) => {
    const network = await deploy(chain());
    const send = () =>
      ok(network.post(BATCHES, { messages: [{ body: 'a' }, { body: 'b' }] }, { 'idempotency-key': 'k' }));
    const both = await Promise.all([send(), send()]);
    expect(both.map(({ duplicates }) => duplicates).sort()).toEqual([0, 2]);
    expect(both[0].trackingIds).toEqual(both[1].trackingIds);
    const keyed = (body) => ({ body, key: body });
    expect(await network.send(keyed('c'), keyed('c'))).toMatchObject({ duplicates: 1 });
    expect(await network.send(keyed('c'), keyed('d'))).toMatchObject({ duplicates: 1 });
    expect((await network.lease()).messages.map(({ body }) => body)).toEqual(['a', 'b', 'c', 'd']);
  });

  it('is refused whole, naming the field at fault', async ({ deploy }) => {
    const network = await deploy(chain());
    for (const [message, field] of [
      ['{"body":{"a":1}}', 'body'],
      ['{"body":"\\ud83d"}', 'body'],
      ['{"body":"a","gruop":"g"}', 'gruop'],
      [`{"body":"a","key":"${'k'.repeat(513)}"}`, 'key'],
      ['{"body":"a","attributes":{"a":[]}}', 'attributes'],
      ['{"body":"a","attributes":{"id":9007199254740993}}', 'attributes'],
      [`{"body":"a","attributes":{"a":"${'é'.repeat(4096)}"}}`, 'attributes'],
    ]) {
      const reply = await network.post(BATCHES, `{"messages":[{"body":"fine"},${message}]}`);
      expectProblem(reply, 422);
      expect(reply.body.errors).toMatchObject([{ path: `messages[1].${field}` }]);
    }
    expect(await network.edge()).toMatchObject({ depth: 0 });
  });

  it('is refused when it is malformed or past a limit', async ({ deploy }) => {
    const network = await deploy(chain());
    for (const [body, status, code] of [
      ['{"messages":[{"body":"a"}', 400, 'MALFORMED_JSON'],
      [Buffer.from('{"messages":[{"body":"é"}]}', 'latin1'), 400, 'NOT_TEXT'],
      ['['.repeat(1_000_000), 400, 'JSON_TOO_DEEP'],
      ['', 422, 'INVALID_REQUEST'],
      ['null', 422, 'INVALID_REQUEST'],
      [{ messages: Array(10_001).fill({ body: 'a' }) }, 413, 'BATCH_TOO_LARGE'],
      [{ messages: Array(1_000_001).fill(0) }, 413, 'BODY_TOO_LARGE'],
      [Object.fromEntries(Array(2001).fill(0).entries()), 413, 'BODY_TOO_LARGE'],
      [{ messages: [{ body: 'a'.repeat(32 * 2 ** 20) }] }, 413, 'BODY_TOO_LARGE'],
    ]) {
      expectProblem(await network.post(BATCHES, body), status, code);
    }
    const { upload, reply, leave } = openPost(network, BATCHES);
    upload.write(Buffer.alloc(32 * 2 ** 20 + 1, ' '));
    expectProblem(await reply(), 413, 'BODY_TOO_LARGE');
    leave();
    expect(await network.edge()).toMatchObject({ depth: 0 });
  });

  it('gets 429 with Retry-After while the edge is full', async ({ deploy }) => {
    const network = await deploy(chain([], { maxDepth: 2 }));
    await network.send('a', 'b');
    const reply = await network.post(BATCHES, { messages: [{ body: 'c' }] });
    expectProblem(reply, 429);
    expect(reply.headers.get('retry-after')).toMatch(/^[1-9]\d*$/);
    expect(await network.receive(2)).toEqual(['a', 'b']);
    await network.send('c');
    expect(await network.receive(1)).toEqual(['c']);
  });
});

describe('a large body', () => {
  it('stays inline at 262,144 bytes and spills at one more, by either route', async ({ deploy }) => {
    const network = await deploy(chain());
    const fits = 'é'.repeat(INLINE_BYTES / 2);
    const spills = `${fits}a`;
    for (const body of [fits, spills]) await ok(network.post(MESSAGES, body));
    await network.send(fits, spills);
    const bulk = { bytes: INLINE_BYTES + 1, sha256: createHash('sha256').update(spills).digest('hex') };
    const received = await network.receiveMessages(4);
    expect(received.map((message) => message.bulk)).toMatchObject([undefined, bulk, undefined, bulk]);
    expect(received.map(({ body }) => body)).toEqual([fits, spills, fits, spills]);
  });

  it('is downloaded as an attachment, whole or by range', async ({ deploy, server, tenant }) => {
    const network = await deploy(chain());
    const body = randomBytes(750_000).toString('base64');
    await ok(network.post(MESSAGES, body));
    const [message] = (await network.lease()).messages;
    expect(message).not.toHaveProperty('body');
    const file = apiAt(server.url + message.bulk.url, tenant.key);
    expect(Object.fromEntries((await file.request('HEAD')).headers)).toMatchObject({
      'content-length': '1000000',
      'content-disposition': 'attachment',
      'x-content-type-options': 'nosniff',
      'accept-ranges': 'bytes',
    });
    for (const [range, start, end] of [
      ['0-0', 0, 0],
      ['65530-600000', 65_530, 600_000],
      ['-5', 999_995, 999_999],
      ['999990-2000000', 999_990, 999_999],
    ]) {
      const part = await file.get('', { range: `bytes=${range}` });
      expect(part).toMatchObject({ status: 206, text: body.slice(start, end + 1) });
      expect(part.headers.get('content-range')).toBe(`bytes ${start}-${end}/1000000`);
    }
    expect(await file.get('', { range: 'bytes=0-1,5-6' })).toMatchObject({ status: 200, text: body });
    const beyond = await file.get('', { range: 'bytes=1000000-' });
    expectProblem(beyond, 416);
    expect(beyond.headers.get('content-range')).toBe('bytes */1000000');
    expectProblem(await tenant.get('/bulk/no-such-file'), 404);
  });
});
