import { isIP, type Socket } from 'node:net';
import { connect as startTls } from 'node:tls';
import { type Connect, MillraceError, messageOf, Outage } from '@millrace/engine/model';
import type { Redis } from 'ioredis';
import type { StreamConfig } from './fields.ts';

export const ANSWER_MIB = 32;

export class AnswerTooLarge extends Error {}

/** A tick is never to blame, so whatever goes wrong is an outage. */
export function streamFailure(error: unknown, { host }: StreamConfig): Outage {
  if (error instanceof Outage) return error;
  if (error instanceof MillraceError) return new Outage(error.code, error.message, { fix: error.fix, cause: error });
  return new Outage(
    'STREAM_UNAVAILABLE',
    `Could not read from Redis at ${host}: ${messageOf(error).replace(/\.$/, '')}.`,
    {
      fix: 'Check that it is up, the login, that tls matches the server, and that the key is a stream. Entries wait there.',
      cause: error,
    },
  );
}

function secured(socket: Socket, { host, tls, ca, clientCertificate: cert, clientKey: key }: StreamConfig): Socket {
  if (tls === 'off') return socket;
  const servername = isIP(host) ? undefined : host;
  return startTls({ socket, host, servername, ca, cert, key, rejectUnauthorized: tls === 'verify' });
}

/** One connection, over a socket that the egress rules allowed. Once it fails it stays closed. */
export class Session {
  readonly #redis: Redis;
  readonly #socket: Socket;
  #received = 0;
  /** The driver tells its callers only that the connection closed. */
  #cause: unknown;

  private constructor(redis: Redis, socket: Socket) {
    this.#redis = redis.on('error', (error) => this.#fail(error));
    this.#socket = socket.on('error', (error) => this.#fail(error));
    socket.on('data', (chunk: Buffer) => {
      this.#received += chunk.length;
      if (this.#received > ANSWER_MIB * 2 ** 20) this.#fail(new AnswerTooLarge());
    });
  }

  static async open(settings: StreamConfig, connect: Connect): Promise<Session> {
    const { host, port, user, password, database, timeout } = settings;
    const { Redis, AbstractConnector } = await import('ioredis');
    const plain = await connect({ host, port, signal: AbortSignal.timeout(timeout) });
    let socket: Socket;
    try {
      socket = secured(plain, settings);
    } catch (error) {
      plain.destroy();
      throw error;
    }
    class Connector extends AbstractConnector {
      constructor() {
        super(0);
      }

      override async connect(): Promise<Socket> {
        return socket;
      }
    }
    const redis = new Redis({
      Connector,
      protocol: 2,
      lazyConnect: true,
      retryStrategy: null,
      enableReadyCheck: false,
      disableClientInfo: true,
      commandTimeout: timeout,
    });
    const session = new Session(redis, socket);
    await session.#guarded(() => redis.connect());
    if (user ?? password) await session.call('AUTH', ...(user ? [user] : []), password ?? '');
    if (database !== 0) await session.call('SELECT', database);
    return session;
  }

  get open(): boolean {
    return !this.#socket.destroyed;
  }

  /** Strings in the answer are bytes. */
  call<Answer>(command: string, ...values: (string | number)[]): Promise<Answer> {
    this.#received = 0;
    return this.#guarded(() => this.#redis.callBuffer(command, values)) as Promise<Answer>;
  }

  close(): void {
    this.#socket.destroy();
  }

  async #guarded(work: () => Promise<unknown>): Promise<unknown> {
    try {
      return await work();
    } catch (error) {
      if (!messageOf(error).startsWith('BUSYGROUP')) this.#fail(error);
      throw this.#cause ?? error;
    }
  }

  #fail(cause: unknown): void {
    this.#cause ??= cause;
    this.close();
  }
}
