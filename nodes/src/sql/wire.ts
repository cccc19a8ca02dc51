import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { Outage } from '@millrace/engine/model';

const ANSWER_MIB = 32;

export const ANSWER_TOO_LARGE = 'SQL_ANSWER_TOO_LARGE';

const answerTooLarge = (): Outage =>
  new Outage(ANSWER_TOO_LARGE, `The database's answer is larger than ${ANSWER_MIB} MiB.`, {
    fix: 'Poll a query that leaves out the largest columns.',
  });

/** A socket that the egress rules allowed, as a driver sees it. It caps an answer, which drivers hold whole. */
export class Wire extends Duplex {
  /** Where `tls.connect` finds the name to check when it is given none, as mysql2 does for an IP address. */
  readonly _host: string;
  /** Since the transaction began. */
  received = 0;
  readonly #socket: Socket;

  constructor(socket: Socket, host: string) {
    super({ allowHalfOpen: false });
    this._host = host;
    this.#socket = socket;
    socket.on('data', (chunk: Buffer) => this.#receive(chunk));
    socket.on('error', (error) => this.destroy(error));
    socket.on('close', () => this.push(null));
    // The driver reports it to the call in flight. With none in flight, the pool sees `destroyed`.
    this.on('error', () => {});
  }

  #receive(chunk: Buffer): void {
    this.received += chunk.length;
    if (this.received > ANSWER_MIB * 2 ** 20) this.destroy(answerTooLarge());
    else this.#guarded(() => this.push(chunk));
  }

  /** Call it once a driver has begun to read from TLS over this stream. */
  guard(secure: Duplex): void {
    for (const parse of secure.listeners('data') as ((data: Buffer) => void)[])
      secure.on('data', (data: Buffer) => this.#guarded(() => parse(data))).off('data', parse);
  }

  /** A driver's parser throws on a garbled answer, from a stream's event, where that would end the process. */
  #guarded(parse: () => unknown): void {
    try {
      parse();
    } catch (error) {
      this.destroy(error as Error);
    }
  }

  /** pg connects its stream itself, and this one is connected already. */
  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}

  override _read(): void {}

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    this.#socket.write(chunk, done);
  }

  override _writev(chunks: { chunk: Buffer }[], done: (error?: Error | null) => void): void {
    this.#socket.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), done);
  }

  override _final(done: () => void): void {
    this.#socket.end(done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#socket.destroy();
    // TLS closes this stream before it reports a bad certificate, and a driver believes whichever it hears first.
    setImmediate(done, error);
  }
}
