import { expect } from 'vitest';
import { Outage } from '../../dist/client.js';
import { chain } from '../support/fixtures.ts';
import { consuming, cutInHalf, it, numbers, spoilingOnce } from './support.ts';

const throughWorker = (edge) => chain({ type: 'external' }, edge);

it('sends on what a handler returns, once, though the answer to an ack is lost', async ({
  connect,
  deploy,
  server,
}) => {
  const network = await deploy(throughWorker());
  const proxy = await spoilingOnce(server.url, '/ack', cutInHalf);
  await network.send('1', '2', '3');
  const replies = { 1: { one: true }, 2: null, 3: ['a', 'b'] };
  await connect({ url: proxy.url })
    .node('step1')
    .consume(async (message) => replies[await message.json()], { idleMs: 0, onError: () => undefined });
  expect(proxy.paths.filter((path) => path.endsWith('/ack'))).toHaveLength(2);
  expect(await network.edge('step1', 'out')).toMatchObject({ depth: 3 });
  expect(await network.receive(3)).toEqual(['{"one":true}', 'a', 'b']);
});

it('uses up attempts on a fault and none on an outage, and keeps order', async ({ connect, deploy }) => {
  const network = await deploy(throughWorker({ retry: { attempts: 2, delay: '10ms' } }));
  await network.send('a', 'bad', 'down', 'z');
  const seen = [];
  let outages = 3;
  consuming(connect().node('step1'), ({ body }) => {
    seen.push(body);
    if (body === 'bad') throw new Error('It is bad.');
    if (body === 'down' && outages-- > 0) throw new Outage('It is down.');
    return body;
  });
  expect(await network.receive(3)).toEqual(['a', 'down', 'z']);
  expect(seen).toEqual(['a', 'bad', 'bad', 'down', 'down', 'down', 'down', 'z']);
  expect(await network.deadLetters()).toMatchObject([{ error: expect.stringContaining('It is bad.'), attempts: 2 }]);
});

it('renews its lease while a handler works', async ({ connect, deploy }) => {
  const network = await deploy(chain());
  await network.send('slow');
  let rival: unknown;
  const handler = async () => {
    rival = await network.lease({ waitMs: 3000 });
  };
  await connect().node('out').consume(handler, { leaseMs: 1500, idleMs: 0 });
  expect(rival).toEqual({ receipt: null, messages: [] });
  expect(await network.edge()).toMatchObject({ depth: 0 });
});

it('resumes a broken download, and never passes on a corrupt one', async ({ connect, deploy, server }) => {
  const network = await deploy(chain([], { retry: { delay: '10ms' } }));
  const large = `\ufeff${numbers(100_000).join('é')}`;
  const corrupt = (body) => Buffer.from(body).fill('x', 10, 11);
  for (const [spoil, codes] of [
    [cutInHalf, []],
    [corrupt, ['CHECKSUM_MISMATCH']],
  ]) {
    await network.send(large);
    const proxy = await spoilingOnce(server.url, '/bulk/', spoil);
    const intact = [];
    const handler = async (message) => void intact.push((await message.text()) === large);
    const { errors, stop } = consuming(connect({ url: proxy.url }).node('out'), handler);
    await expect.poll(network.edge).toMatchObject({ depth: 0 });
    await stop();
    expect(intact).toEqual([true]);
    expect(errors.map(({ code }) => code)).toEqual(codes);
  }
});

it('sends and consumes across a kill -9 of the server', async ({ connect, deploy, server }) => {
  const network = await deploy(throughWorker());
  const { errors } = consuming(connect().node('step1'), ({ body }) => body, { leaseMs: 1000 });
  let restarted: unknown;
  function* bodies() {
    for (const body of numbers(3000)) {
      if (body === '1500') restarted = server.restart();
      yield body;
    }
  }
  expect(await connect().node('intake').sendAll(bodies())).toBe(3000);
  await restarted;
  expect(await network.receive(3000)).toEqual(numbers(3000));
  expect((await network.status()).edges).toMatchObject([{ depth: 0 }, { depth: 0 }]);
  expect(errors).toContainEqual(expect.objectContaining({ code: 'UNREACHABLE' }));
});
