import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { folder, redis, server } from '../host/support.ts';
import { createTenant, networkAt, type TestNetwork } from '../support/fixtures.ts';
import type { ServerOptions, TestServer } from '../support/server.ts';

export const LOOPBACK = ['127.0.0.1/32'];

export const numbers = (count: number, first = 1) => Array.from({ length: count }, (_, index) => `${first + index}`);

/** One server on a Redis of its own, and a tenant. `join` starts another; `via` is the tenant's network through one. */
export async function cluster(options: ServerOptions = {}, redisArgs: string[] = []) {
  const store = await redis(...redisArgs);
  const shared = { redis: store.url, data: await folder(), allowEgress: LOOPBACK, ...options };
  const first = await server(shared);
  const tenant = await createTenant(first);
  return {
    store,
    first,
    tenant,
    join: () => server({ ...shared, adminKey: first.adminKey }),
    via: ({ url }: TestServer) => networkAt(url, tenant.name, 'main', tenant.key),
  };
}

/** A loopback service for functions to call, as `url/WORD`. It answers with the JSON of what `answer` gives. */
export async function service(answer: (word: string) => unknown) {
  const calls: string[] = [];
  const listener = createServer(async (request, response) => {
    const word = request.url.slice(1);
    calls.push(word);
    response.end(JSON.stringify((await answer(word)) ?? null));
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}`, calls };
}

/** A service that holds its first caller until `open`, so that a fault strikes in the middle of a known message. */
export async function gate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const { url, calls } = await service(() => (calls.length === 1 ? opened : null));
  return { url, calls, open, reached: () => expect.poll(() => calls.length).toBeGreaterThan(0) };
}

/** Gives `BODY:COUNT`, counting in the table, and calls `url` in the middle of the message `heldBody`. */
export const counter = (url: string, heldBody: string) => ({
  type: 'processor',
  timeout: '25s',
  code: `export default async function (message, { table, fetch }) {
    const count = await table.increment('count', 1);
    if (message.body === '${heldBody}') await fetch('${url}/held');
    return message.body + ':' + count;
  }`,
});

/** What `counter` gives for numbers from 1 if each is counted once, in order. */
export const counted = (bodies: string[]) => bodies.map((body) => `${body}:${body}`);

/** Nothing is left over, so nothing came twice or was set aside. */
export async function expectDrained(network: TestNetwork) {
  const { edges } = await network.status();
  expect(edges).toMatchObject(edges.map(() => ({ depth: 0, deadLetters: 0 })));
}
