import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createClient } from '../../dist/client.js';
import { it as withServer } from '../support/fixtures.ts';

/** `connect()` gives the built client's handle on the network `main` of the test's tenant. */
export const it = withServer.extend({
  connect: ({ server, tenant }, use) =>
    use((options) =>
      createClient({ url: server.url, key: tenant.key, ...options })
        .tenant(tenant.name)
        .network('main'),
    ),
});

/**
 * A proxy to `target`. The first answer to a path that holds `word` goes through `spoil`, and if that shortens it the
 * connection is cut there. `paths` lists every request.
 */
export async function spoilingOnce(target, word, spoil) {
  const paths = [];
  let spoiled = false;
  const proxy = createServer(async (incoming, outgoing) => {
    const { url, method, headers } = incoming;
    paths.push(url);
    try {
      const upstream = incoming.pipe(request(target + url, { method, headers }));
      outgoing.once('close', () => upstream.destroy());
      const [answer] = await once(upstream, 'response');
      const whole = await buffer(answer);
      const isChosen = !spoiled && url.includes(word);
      spoiled ||= isChosen;
      const body = isChosen ? spoil(whole) : whole;
      outgoing.writeHead(answer.statusCode, answer.headers);
      if (body.length === whole.length) outgoing.end(body);
      else outgoing.write(body, () => outgoing.socket.end());
    } catch {
      outgoing.destroy();
    }
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  return { url: `http://127.0.0.1:${proxy.address().port}`, paths };
}

export const cutInHalf = (body) => body.subarray(0, body.length >> 1);

export const numbers = (count) => Array.from({ length: count }, (_, index) => String(index));

/** Consumes until the test ends, or until `stop`. `errors` is what it survived. */
export function consuming(node, handler, options) {
  const controller = new AbortController();
  const errors = [];
  const done = node.consume(handler, { signal: controller.signal, onError: (error) => errors.push(error), ...options });
  const stop = () => {
    controller.abort();
    return done;
  };
  onTestFinished(stop);
  return { errors, stop };
}
