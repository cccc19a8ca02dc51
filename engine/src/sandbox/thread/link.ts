import { type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import type { Answer, FromThread, ThreadData, ToolRequest } from '../protocol.ts';

/** A worker thread's line to the main thread. */
export class Link {
  readonly #port: MessagePort;
  readonly #data: ThreadData;
  #serial = 0;

  constructor(port: MessagePort, data: ThreadData) {
    this.#port = port;
    this.#data = data;
  }

  /** A number that no other call or request on this thread has had. */
  serial(): number {
    return ++this.#serial;
  }

  send(message: FromThread): void {
    this.#port.postMessage(message);
  }

  /** Blocks the thread, so that a getter can load a spilled body. Gives undefined at the deadline. */
  askAndWait(request: ToolRequest, deadline: number): Answer | undefined {
    const { blockingPort, doorbell } = this.#data;
    this.send(request);
    for (;;) {
      const rings = Atomics.load(doorbell, 0);
      const answer: Answer | undefined = receiveMessageOnPort(blockingPort)?.message;
      if (answer?.request === request.request) return answer;
      if (!answer && Atomics.wait(doorbell, 0, rings, deadline - performance.now()) === 'timed-out') return undefined;
    }
  }
}
