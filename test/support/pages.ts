import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { NetworkFile } from '@millrace/engine';
import { onTestFinished } from 'vitest';

/** `clock → orders → out`, where `orders` polls a list of two pages that is served on loopback until the test ends. */
export async function pollingNetwork(): Promise<NetworkFile> {
  const pages = createServer(({ url = '' }, response) => {
    const page = url.includes('after=2') ? { items: [{ id: 2 }] } : { items: [{ id: 1 }], next: '2' };
    response.writeHead(url.startsWith('/orders') ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(page));
  });
  await once(pages.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => pages.close().closeAllConnections());
  const url = `http://127.0.0.1:${(pages.address() as AddressInfo).port}/orders`;
  const next = { path: 'next', parameter: 'after' };
  return {
    nodes: {
      clock: { type: 'timer', every: '24h' },
      orders: { type: 'http-poll', url, items: 'items', key: 'id', next, startAt: 'last-page' },
      out: { type: 'external' },
    },
    edges: [
      { from: 'clock', to: 'orders' },
      { from: 'orders', to: 'out' },
    ],
  };
}
