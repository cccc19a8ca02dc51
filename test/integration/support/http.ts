import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Seen {
  method: string;
  /** The path and the query, as they were sent. */
  target: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** Text and bytes are sent as they are, anything else as JSON. `hang` never answers, and `reset` hangs up. */
export type Reply = { status?: number; headers?: Record<string, string>; body?: unknown } | 'hang' | 'reset';

/** An HTTP server on loopback that lasts for one test, and keeps every request. */
export async function startHttp(reply: (request: Seen) => Reply = () => ({})) {
  const requests: Seen[] = [];
  const server = createServer(async (request, response) => {
    const { method = '', url: target = '', headers } = request;
    const sent = await buffer(request).catch(() => undefined);
    if (!sent) return;
    const seen = { method, target, url: new URL(origin + target), headers, body: sent };
    requests.push(seen);
    const answer = reply(seen);
    if (answer === 'reset') request.socket.resetAndDestroy();
    if (typeof answer === 'string') return;
    const { status = 200, body = '' } = answer;
    const isRaw = typeof body === 'string' || body instanceof Uint8Array;
    response.writeHead(status, { ...(!isRaw && { 'content-type': 'application/json' }), ...answer.headers });
    response.end(isRaw ? body : JSON.stringify(body));
  });
  const listen = (port: number) => once(server.listen(port, '127.0.0.1'), 'listening');
  await listen(0);
  const { port } = server.address() as AddressInfo;
  const origin = `http://127.0.0.1:${port}`;
  const down = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(down);
  return { origin, requests, down, up: () => listen(port) };
}
