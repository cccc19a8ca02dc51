import type { Socket } from 'node:net';
import { Outage, quoted } from '@millrace/engine/model';
import { connectionLost } from '../shared/outage.ts';
import { type Ack, readAck } from './acks.ts';
import { FrameReader, framed } from './frames.ts';

const LARGEST_ACK = 64 * 1024;
/** Many receivers take one connection at a time, so an unused one must not shut another server out for long. */
const UNUSED_MS = 10_000;

export const isAccepted = ({ code }: Ack): boolean => code.endsWith('A');

/** A receiver that could not read a message cannot name it, so a refusal with no id is taken to be of this one. */
const answers = (ack: Ack, controlId: string): boolean =>
  ack.controlId.trim() === controlId.trim() || (ack.controlId === '' && !isAccepted(ack));

interface Waiter {
  hear(ack: Ack | undefined): void;
  fail(error: Error): void;
}

/** A connection to a receiver, which carries one message at a time. */
export class Connection {
  readonly #socket: Socket;
  readonly #service: string;
  #waiter: Waiter | undefined;

  constructor(socket: Socket, service: string) {
    this.#socket = socket;
    this.#service = service;
    const reader = new FrameReader(LARGEST_ACK);
    const lost = (cause: unknown): void => this.#waiter?.fail(connectionLost(service, cause));
    socket.setNoDelay().setTimeout(UNUSED_MS);
    socket.on('timeout', () => this.#waiter ?? this.close());
    socket.on('error', lost).on('close', () => lost('it was closed before an acknowledgement came'));
    socket.on('end', () => this.close());
    socket.on('data', (chunk: Buffer) => {
      for (const { bytes } of reader.read(chunk)) this.#waiter?.hear(readAck(bytes));
    });
  }

  get open(): boolean {
    return !this.#socket.destroyed;
  }

  /** Gives the acknowledgement that names `controlId`. Without one it closes, so a late one is never misread. */
  async exchange(message: Buffer, controlId: string, timeoutMs: number): Promise<Ack> {
    let instead = '';
    const timer = setTimeout(() => this.#waiter?.fail(this.#noAck(timeoutMs, instead)), timeoutMs);
    try {
      return await new Promise<Ack>((resolve, fail) => {
        const hear = (ack: Ack | undefined): void => {
          if (ack && answers(ack, controlId)) resolve(ack);
          else instead = ack ? ` It acknowledged ${quoted(ack.controlId)} instead.` : ' Its answer had no MSA segment.';
        };
        this.#waiter = { hear, fail };
        this.#socket.write(framed(message));
      });
    } catch (error) {
      this.close();
      throw error;
    } finally {
      clearTimeout(timer);
      this.#waiter = undefined;
    }
  }

  close(): void {
    this.#socket.destroy();
  }

  #noAck(timeoutMs: number, instead: string): Outage {
    return new Outage('NO_ACK', `No acknowledgement came from ${this.#service} within ${timeoutMs} ms.${instead}`, {
      fix: 'Check that it answers each message with its MSH-10 in MSA-2, or raise timeout. The message will be sent again.',
    });
  }
}
