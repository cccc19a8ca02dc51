import type { Socket } from 'node:net';
import { type Frame, FrameReader, framed } from './frames.ts';
import type { Answer } from './intake.ts';

/** How long a connection that is being closed has to take its last answer. */
const PARTING_MS = 2000;

export interface SessionTerms {
  readonly maxBytes: number;
  readonly idleTimeout: number;
  answer(frame: Frame): Promise<Answer>;
  warn(text: string): void;
}

/** One sender's connection. It reads no further while a message is being stored, which keeps their order. */
export class Session {
  readonly #socket: Socket;
  readonly #terms: SessionTerms;
  #answering: Promise<void> = Promise.resolve();
  #deadline: NodeJS.Timeout;
  #parting = false;

  constructor(socket: Socket, terms: SessionTerms) {
    this.#socket = socket;
    this.#terms = terms;
    this.#deadline = setTimeout(() => this.end(), terms.idleTimeout);
    // A sender that goes away has not been answered, and so will send again.
    socket.on('error', () => {}).once('close', () => clearTimeout(this.#deadline));
    this.#serve().then(
      () => this.end(),
      () => socket.destroy(),
    );
  }

  /** Answers the message in hand, takes no more, and closes. */
  end(): void {
    if (this.#parting || this.#socket.destroyed) return;
    this.#parting = true;
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(() => this.#socket.destroy(), PARTING_MS);
    void this.#answering.then(() => this.#socket.end());
  }

  async #serve(): Promise<void> {
    const reader = new FrameReader(this.#terms.maxBytes);
    let isFirst = true;
    // What arrives while parting is read and dropped: closing with unread bytes resets, and can lose the last answer.
    for await (const chunk of this.#socket.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if (isFirst && !chunk.includes(0x0b)) this.#terms.warn('sent bytes outside an MLLP frame, which were skipped.');
      isFirst = false;
      for (const frame of reader.read(chunk)) {
        if (this.#parting || this.#socket.destroyed) break;
        this.#answering = this.#answer(frame);
        await this.#answering;
      }
    }
  }

  async #answer(frame: Frame): Promise<void> {
    this.#deadline.refresh();
    const { code, ack, reason } = await this.#terms.answer(frame);
    if (reason) this.#terms.warn(`was answered ${code}: ${reason}`);
    await new Promise((resolve) => this.#socket.write(framed(ack), resolve));
    // Frames that are already behind this one would overtake it when it is sent again.
    if (code === 'AR') this.end();
    // A refusal needs no commit, so a flood of bad frames would otherwise never let other work run.
    else if (code === 'AE') await new Promise(setImmediate);
  }
}
