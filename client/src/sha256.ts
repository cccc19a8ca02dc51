const BLOCK = 64;

function firstPrimes(count: number): number[] {
  const primes: number[] = [];
  for (let n = 2; primes.length < count; n++) if (primes.every((prime) => n % prime !== 0)) primes.push(n);
  return primes;
}

const fractionBits = (root: number): number => Math.floor((root % 1) * 2 ** 32);
const ROUND_CONSTANTS = Int32Array.from(firstPrimes(64), (prime) => fractionBits(Math.cbrt(prime)));
const INITIAL_STATE = Int32Array.from(firstPrimes(8), (prime) => fractionBits(Math.sqrt(prime)));

const rotate = (word: number, by: number): number => (word >>> by) | (word << (32 - by));

/** SHA-256 (FIPS 180-4), a chunk at a time. Web Crypto can only hash what fits in memory, and only over HTTPS. */
export class Sha256 {
  readonly #state = INITIAL_STATE.slice();
  readonly #schedule = new Int32Array(64);
  readonly #partial = new Uint8Array(BLOCK);
  #length = 0;

  update(chunk: Uint8Array): void {
    const held = this.#length % BLOCK;
    this.#length += chunk.length;
    let offset = Math.min(BLOCK - held, chunk.length);
    this.#partial.set(chunk.subarray(0, offset), held);
    if (held + offset < BLOCK) return;
    this.#compress(new DataView(this.#partial.buffer), 0);
    const view = new DataView(chunk.buffer, chunk.byteOffset, chunk.length);
    for (; offset + BLOCK <= chunk.length; offset += BLOCK) this.#compress(view, offset);
    this.#partial.set(chunk.subarray(offset));
  }

  /** Ends the hash, and gives it in hexadecimal. */
  digest(): string {
    const padding = new Uint8Array(BLOCK - ((this.#length + 8) % BLOCK) + 8);
    padding[0] = 0x80;
    new DataView(padding.buffer).setBigUint64(padding.length - 8, BigInt(this.#length) * 8n);
    this.update(padding);
    return Array.from(this.#state, (word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
  }

  #compress(view: DataView, offset: number): void {
    const state = this.#state;
    const words = this.#schedule;
    for (let i = 0; i < 16; i++) words[i] = view.getInt32(offset + i * 4);
    for (let i = 16; i < 64; i++) {
      const early = words[i - 15] as number;
      const late = words[i - 2] as number;
      const mixedEarly = rotate(early, 7) ^ rotate(early, 18) ^ (early >>> 3);
      const mixedLate = rotate(late, 17) ^ rotate(late, 19) ^ (late >>> 10);
      words[i] = (words[i - 16] as number) + mixedEarly + (words[i - 7] as number) + mixedLate;
    }
    // By index, because destructuring as an array would run an iterator for each block.
    let { 0: a = 0, 1: b = 0, 2: c = 0, 3: d = 0, 4: e = 0, 5: f = 0, 6: g = 0, 7: h = 0 } = state;
    for (let i = 0; i < 64; i++) {
      const choice = (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g));
      const first = (h + choice + (ROUND_CONSTANTS[i] as number) + (words[i] as number)) | 0;
      const second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      h = g;
      g = f;
      f = e;
      e = (d + first) | 0;
      d = c;
      c = b;
      b = a;
      a = (first + second) | 0;
    }
    const sums = [a, b, c, d, e, f, g, h];
    for (let i = 0; i < 8; i++) state[i] = (state[i] as number) + (sums[i] as number);
  }
}
