import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for the rest of a large command to follow its first bytes. */
const DEAF_MS = 200;

interface Link {
  client: Socket;
  redis: Socket;
}

export type RedisProxy = Awaited<ReturnType<typeof startProxy>>;

/** A loopback proxy between the servers and Redis, which can mistreat their connections. */
export async function startProxy(redisPort: number) {
  const clients = new Set<Socket>();
  let trap: ((link: Link, chunk: Buffer) => void) | undefined;
  const server = createServer({ noDelay: true }, (client) => {
    const redis = connect({ host: '127.0.0.1', port: redisPort, noDelay: true });
    clients.add(client);
    for (const socket of [client, redis]) {
      socket.on('error', () => {});
      socket.once('close', () => {
        clients.delete(client);
        client.destroy();
        redis.destroy();
      });
    }
    client.on('data', (chunk) => {
      trap?.({ client, redis }, chunk);
      redis.write(chunk);
    });
    redis.pipe(client);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  /** Calls `spring` just before the next command that matches is passed on. */
  const onCommand = (matches: (text: string) => boolean, spring: (link: Link) => Promise<void>) =>
    new Promise<void>((resolve) => {
      trap = (link, chunk) => {
        if (!matches(chunk.toString('latin1'))) return;
        trap = undefined;
        resolve(spring(link));
      };
    });

  return {
    url: `redis://127.0.0.1:${(server.address() as AddressInfo).port}`,
    cutAll() {
      for (const client of clients) client.resetAndDestroy();
    },
    /** Redis gets the command, and the connection ends without its reply. */
    loseReply: (matches: (text: string) => boolean) =>
      onCommand(matches, async ({ client, redis }) => {
        redis.unpipe(client).resume();
        await Promise.race([once(redis, 'data'), once(redis, 'close')]).catch(() => {});
        await sleep(DEAF_MS);
        client.destroy();
      }),
    /** The command, and all behind it on its connection, reach Redis `ms` late. */
    delay: (matches: (text: string) => boolean, ms: number) =>
      onCommand(matches, async ({ redis }) => {
        redis.cork();
        await sleep(ms);
        redis.uncork();
      }),
  };
}
