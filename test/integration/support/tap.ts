import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A loopback relay to `port` that records what clients send, and can hold back the server's answers. */
export async function startTap(port: number) {
  const sent: Buffer[] = [];
  const sockets = new Set<Socket>();
  let trap: { text: string; sprung(): void } | undefined;
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on('error', () => to.destroy()).pipe(to);
    }
    client.on('data', (chunk) => {
      sent.push(chunk);
      if (!trap || !chunk.includes(trap.text)) return;
      upstream.unpipe(client).on('data', trap.sprung).resume();
      trap = undefined;
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    sent,
    /** Resolves once the server has answered the next request that holds `text`. That client hears no more. */
    swallowAnswerTo: (text: string) => new Promise<void>((sprung) => (trap = { text, sprung })),
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
