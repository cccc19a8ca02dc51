import type { Cipher } from '../ports.ts';
import { newOrigin, trackingId } from '../runtime/ids.ts';

/** Small enough to read a whole origin's trace at once, and young enough for all of it to expire together. */
const ORIGIN_MESSAGES = 2048;
const ORIGIN_MS = 1000;
const MARK_LENGTH = 6;

const markOf = (cipher: Cipher, origin: string): string =>
  Buffer.from(cipher.digest(`origin:${origin}`), 'base64url').toString('hex', 0, MARK_LENGTH / 2);

/** An origin that its tenant can tell from all others, long after its trace has gone. */
export function markedOrigin(cipher: Cipher): string {
  const origin = newOrigin();
  return origin + markOf(cipher, origin);
}

export const isMarked = (cipher: Cipher, origin: string): boolean =>
  origin.slice(-MARK_LENGTH) === markOf(cipher, origin.slice(0, -MARK_LENGTH));

/** Hands out one network's tracking ids in one process. Messages that begin together share an origin. */
export class Origins {
  readonly #make: () => string;
  #origin = '';
  #next = 0;
  #endsAt = 0;

  constructor(make: () => string = newOrigin) {
    this.#make = make;
  }

  /** Sets aside `count` consecutive offsets. Those that are never committed leave a gap, which does no harm. */
  take(count: number): [origin: string, first: number] {
    const now = performance.now();
    if (now >= this.#endsAt || this.#next + count > ORIGIN_MESSAGES) {
      this.#origin = this.#make();
      this.#next = 0;
      this.#endsAt = now + ORIGIN_MS;
    }
    this.#next += count;
    return [this.#origin, this.#next - count];
  }

  next(): string {
    return trackingId(...this.take(1));
  }
}
