import { expect } from 'vitest';
import { itWith, ok } from '../support/fixtures.ts';
import { pollingNetwork } from '../support/pages.ts';
import { folderWith, millrace, printed, refused } from './support.ts';

const it = itWith({ allowEgress: ['127.0.0.0/8'] });

it("tests a draft's connection, and shows and resets a poller's cursor", async ({ server, tenant, deploy }) => {
  const file = await pollingNetwork();
  const wrong = { nodes: { orders: { ...file.nodes.orders, url: file.nodes.orders.url.replace('orders', 'gone') } } };
  const cwd = await folderWith({ 'right.json': file, 'wrong.json': wrong });
  const cli = (words) =>
    millrace([...words.split(' '), '--url', server.url], { cwd, env: { MILLRACE_KEY: tenant.key } });
  expect(await printed(cli('test-connection right.json orders'))).toMatch(/1 item/);
  expect(await refused(cli('test-connection wrong.json orders'))).toContain('404');

  const network = await deploy(file);
  const poll = async (count) => {
    await ok(network.post('/nodes/clock/fire'));
    const received = await network.receive(count);
    await expect.poll(async () => (await network.edge('clock', 'orders')).depth).toBe(0);
    return received;
  };
  expect(await ok(network.get('/nodes/orders/cursor'))).toEqual({});
  expect((await network.get('/nodes/clock/cursor')).body).toMatchObject({ status: 409, code: 'NO_CURSOR' });
  expect(await poll(2)).toEqual(['{"id":1}', '{"id":2}']);
  expect(await printed(cli('cursor show main orders'))).toBe('"2"\n');
  await printed(cli('cursor reset main orders --to "2"'));
  expect(await poll(1)).toEqual(['{"id":2}']);
  await ok(network.post('/nodes/orders/cursor/reset'));
  expect(await poll(2)).toEqual(['{"id":1}', '{"id":2}']);
});
