import { once } from 'node:events';
import { expect } from 'vitest';
import { chain, it, ok } from '../support/fixtures.ts';
import { bodies, expectProblem, openPost } from './support.ts';

const RECEIVE = '/nodes/out/receive';
const ACK = '/nodes/out/ack';
const NACK = '/nodes/out/nack';
const EXTEND = '/nodes/out/extend';
const NOTHING = { receipt: null, messages: [] };

it('answers an empty request with no messages and a null receipt', async ({ deploy }) => {
  const network = await deploy(chain());
  expect(await ok(network.post(RECEIVE))).toEqual(NOTHING);
  expect(await network.lease({ waitMs: 50, ack: null })).toEqual(NOTHING);
});

it('ends a long poll as soon as a message comes', async ({ deploy }) => {
  const network = await deploy(chain());
  const waiting = network.lease({ waitMs: 60_000 });
  await network.status();
  await network.send('a');
  expect(bodies((await waiting).messages)).toEqual(['a']);
});

it('leases nothing to a long poll whose client has gone', async ({ deploy }) => {
  const network = await deploy(chain());
  const { upload, leave } = openPost(network, RECEIVE);
  await once(upload.end(JSON.stringify({ waitMs: 60_000, leaseMs: 600_000 })), 'finish');
  await network.status();
  leave();
  await network.status();
  await network.send('a');
  expect(await network.receive(1)).toEqual(['a']);
});

it('hands out nothing behind a receipt until it is settled, which a receive can do', async ({ deploy }) => {
  const network = await deploy(chain());
  await network.send('a', 'b', 'c');
  const first = await network.lease({ max: 2 });
  expect(bodies(first.messages)).toEqual(['a', 'b']);
  expect(await network.lease({ waitMs: 0 })).toEqual(NOTHING);
  expect(await network.edge()).toMatchObject({ depth: 3 });
  expect(bodies((await network.lease({ ack: first.receipt })).messages)).toEqual(['c']);
  expect(await network.edge()).toMatchObject({ depth: 1 });
});

it('settles the first `count` and releases the rest', async ({ deploy }) => {
  const network = await deploy(chain());
  await network.send('a', 'b', 'c');
  const { receipt, messages } = await network.lease();
  await ok(network.post(ACK, { receipt, count: 1 }));
  expect((await network.lease()).messages).toEqual(messages.slice(1));
});

it('sends with an ack, and sends nothing when the ack is repeated', async ({ deploy }) => {
  const network = await deploy(chain({ type: 'external' }));
  await network.send('question');
  const { receipt } = await network.lease({}, 'step1');
  const ack = () => ok(network.post('/nodes/step1/ack', { receipt, send: [{ body: 'x' }, { body: 'y' }] }));
  await Promise.all([ack(), ack()]);
  await ack();
  expect(await network.edge('intake', 'step1')).toMatchObject({ depth: 0 });
  expect(bodies((await network.lease()).messages)).toEqual(['x', 'y']);
});

it('redelivers after an expired lease without using an attempt, and then refuses the old receipt', async ({
  deploy,
}) => {
  const network = await deploy(chain());
  await network.send('a');
  const first = await network.lease({ leaseMs: 100 });
  const second = await network.lease();
  expect(second.messages).toEqual(first.messages);
  expectProblem(await network.post(ACK, { receipt: first.receipt }), 409);
  expectProblem(await network.post(EXTEND, { receipt: first.receipt, leaseMs: 1000 }), 409);
  expect(await network.edge()).toMatchObject({ depth: 1 });
  await ok(network.post(ACK, { receipt: second.receipt }));
  expect(await network.edge()).toMatchObject({ depth: 0 });
});

it('takes a late ack when nobody has leased the lane since', async ({ deploy }) => {
  const network = await deploy(chain());
  await network.send('a');
  const { receipt } = await network.lease({ leaseMs: 100 });
  await expect.poll(async () => (await network.edge()).oldestMs).toBeGreaterThan(1000);
  await ok(network.post(ACK, { receipt }));
  expect(await network.edge()).toMatchObject({ depth: 0 });
});

it('keeps an extended lease past its first expiry', async ({ deploy }) => {
  const network = await deploy(chain());
  await network.send('a');
  const { receipt } = await network.lease({ leaseMs: 500 });
  await ok(network.post(EXTEND, { receipt, leaseMs: 60_000 }));
  expect(await network.lease({ waitMs: 1500 })).toEqual(NOTHING);
  await ok(network.post(ACK, { receipt }));
});

it('uses up one attempt for a nack, and dead-letters the message after the last', async ({ deploy }) => {
  const network = await deploy(chain([], { retry: { attempts: 2, delay: '10ms' } }));
  await network.send('a', 'b', 'c');
  await ok(network.post(NACK, { receipt: (await network.lease()).receipt, count: 1, error: 'first' }));
  const again = await network.lease();
  expect(again.messages[0]).toMatchObject({ body: 'b', attempt: 2 });
  await ok(network.post(NACK, { receipt: again.receipt, error: 'no such customer' }));
  expect((await network.lease()).messages).toMatchObject([{ body: 'c', attempt: 1 }]);
  expect(await network.deadLetters()).toMatchObject([
    {
      from: 'intake',
      to: 'out',
      attempts: 2,
      error: expect.stringContaining('no such customer'),
      message: { body: 'b' },
    },
  ]);
});

it('uses up no attempt for a nack that reports an outage', async ({ deploy }) => {
  const network = await deploy(chain([], { retry: { attempts: 1, delay: '10ms' } }));
  await network.send('a');
  await ok(network.post(NACK, { receipt: (await network.lease()).receipt, error: 'down', outage: true }));
  expect((await network.lease()).messages).toMatchObject([{ body: 'a', attempt: 1 }]);
});

it('settles nothing for a request that is out of bounds or has a made-up receipt', async ({ deploy }) => {
  const network = await deploy(chain());
  await network.send('a');
  const { receipt } = await network.lease();
  for (const [path, body] of [
    [RECEIVE, { ack: receipt, max: 0 }],
    [RECEIVE, { ack: receipt, max: 1001 }],
    [RECEIVE, { ack: receipt, waitMs: 60_001 }],
    [RECEIVE, { ack: receipt, leaseMs: 99 }],
    [RECEIVE, { ack: receipt, wait: 5 }],
    [ACK, {}],
    [ACK, { receipt, count: -1 }],
    [ACK, { receipt, count: 2 }],
    [ACK, { receipt, send: [{ body: 1 }] }],
    [NACK, { receipt }],
    [EXTEND, { receipt, leaseMs: 12 * 3_600_000 + 1 }],
  ]) {
    expectProblem(await network.post(path, body), 422);
  }
  for (const [path, body] of [
    [ACK, { receipt: 'made-up' }],
    ['/nodes/intake/ack', { receipt }],
  ]) {
    expect([400, 404, 409, 422]).toContain((await network.post(path, body)).status);
  }
  expect(await network.edge()).toMatchObject({ depth: 1, deadLetters: 0 });
  await ok(network.post(ACK, { receipt }));
});
