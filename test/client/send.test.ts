import { expect } from 'vitest';
import { createClient, MillraceError } from '../../dist/client.js';
import { chain } from '../support/fixtures.ts';
import { freePort } from '../support/redis.ts';
import { cutInHalf, it, numbers, spoilingOnce } from './support.ts';

it('shares requests between sends, and resends once only when an answer is lost', async ({
  connect,
  deploy,
  server,
}) => {
  const network = await deploy(chain());
  const proxy = await spoilingOnce(server.url, '/batches', cutInHalf);
  const intake = connect({ url: proxy.url }).node('intake');
  const trackingIds = await Promise.all(numbers(1500).map((body) => intake.send(body)));
  expect(proxy.paths).toHaveLength(3);
  expect(await network.edge()).toMatchObject({ depth: 1500 });
  const received = await network.receiveMessages(1500);
  expect(received.map(({ body }) => body)).toEqual(numbers(1500));
  expect(received.map(({ trackingId }) => trackingId)).toEqual(trackingIds);
});

it('keeps call order between sends and uploads, and fails only a message that is at fault', async ({
  connect,
  deploy,
}) => {
  const network = await deploy(chain());
  const intake = connect().node('intake');
  const large = 'é'.repeat(200_000);
  const outcomes = await Promise.allSettled([
    intake.send({ n: 1 }),
    intake.send('\ud800'),
    intake.send('2'),
    intake.upload(new Blob([large]), { group: 'größe' }),
    intake.send('3'),
  ]);
  expect(outcomes.map(({ reason }) => reason?.status)).toEqual([undefined, 422, undefined, undefined, undefined]);
  expect(await network.receiveMessages(4)).toMatchObject([
    { body: '{"n":1}' },
    { body: '2' },
    { body: large, group: 'größe' },
    { body: '3' },
  ]);
});

it('waits for room on a full edge', async ({ connect, deploy }) => {
  const network = await deploy(chain([], { maxDepth: 1 }));
  await network.send('first');
  const retried = [];
  const sending = connect({ retryForMs: 0, onRetry: ({ status }) => retried.push(status) })
    .node('intake')
    .send('second');
  await expect.poll(() => retried).toContain(429);
  expect(await network.receive(2)).toEqual(['first', 'second']);
  await sending;
});

it('rejects with a code, a cause and a fix', async ({ connect, deploy, server, tenant }) => {
  await deploy(chain());
  const refusal = await connect()
    .node('absent')
    .send('a')
    .catch((error) => error);
  expect(refusal).toBeInstanceOf(MillraceError);
  expect(refusal).toMatchObject({ status: 404, message: expect.stringContaining('absent'), fix: expect.any(String) });
  await expect(connect({ key: undefined }).status()).rejects.toMatchObject({ status: 401 });
  await expect(connect().deploy('nodes:\n  a: { type: x }')).rejects.toMatchObject({ errors: [{ line: 2 }] });
  const nowhere = connect({ url: `http://127.0.0.1:${await freePort()}`, retryForMs: 0 });
  await expect(nowhere.node('intake').send('a')).rejects.toMatchObject({ status: 0, code: 'UNREACHABLE' });
  const client = createClient({ url: server.url, key: tenant.key });
  expect(await client.tenant(tenant.name).validate({ nodes: { a: { type: 'x' } } })).toHaveLength(1);
  expect((await client.nodeTypes()).items.map(({ type }) => type)).toContain('processor');
});
