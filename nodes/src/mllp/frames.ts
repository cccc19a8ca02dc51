const START = 0x0b;
const END = Buffer.from([0x1c, 0x0d]);
const FRESH_START = Buffer.from('\x0bMSH');
const EMPTY = Buffer.alloc(0);

export interface Frame {
  /** Of one that is too large, only the beginning. */
  readonly bytes: Buffer;
  readonly tooLarge: boolean;
}

export const framed = (bytes: Uint8Array): Buffer => Buffer.concat([Buffer.of(START), bytes, END]);

/** Finds MLLP frames in a connection's bytes, however they are cut up. It skips what lies between frames. */
export class FrameReader {
  readonly #mostBytes: number;
  #kept = EMPTY;
  /** How many bytes have followed the start of the open frame. Undefined between frames. */
  #length: number | undefined;
  #lastByte: number | undefined;

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes;
  }

  *read(chunk: Buffer): Generator<Frame> {
    for (let rest = chunk; rest.length > 0; ) {
      if (this.#length === undefined) {
        const start = rest.indexOf(START);
        if (start < 0) return;
        [this.#length, this.#lastByte, rest] = [0, undefined, rest.subarray(start + 1)];
        continue;
      }
      const through = this.#endIn(rest);
      this.#length = this.#keep(rest.subarray(0, through), this.#length);
      if (through === undefined) return;
      rest = rest.subarray(through);
      yield this.#take(this.#length - END.length);
    }
  }

  /** How many of these bytes belong to the open frame, if it ends in them. */
  #endIn(bytes: Buffer): number | undefined {
    if (this.#lastByte === END[0] && bytes[0] === END[1]) return 1;
    const at = bytes.indexOf(END);
    return at < 0 ? undefined : at + END.length;
  }

  /** One buffer that doubles, since a list of chunks would cost a hundred times the size of a frame sent bytewise. */
  #keep(bytes: Buffer, at: number): number {
    const needed = Math.min(at + bytes.length, this.#mostBytes);
    if (needed > this.#kept.length) this.#kept = Buffer.concat([this.#kept], Math.min(2 * needed, this.#mostBytes));
    if (at < needed) bytes.copy(this.#kept, at);
    this.#lastByte = bytes.at(-1);
    return at + bytes.length;
  }

  #take(length: number): Frame {
    const bytes = this.#kept.subarray(0, length);
    [this.#kept, this.#length] = [EMPTY, undefined];
    // A sender that gave up on a frame and began again must not have the two taken for one.
    return { bytes: bytes.subarray(bytes.lastIndexOf(FRESH_START) + 1), tooLarge: length > this.#mostBytes };
  }
}
