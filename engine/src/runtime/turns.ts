/** How long a tenant counts as present after its last turn. */
const COMPANY_MS = 2000;
/** A turn longer than this is followed by a rest as long as itself, up to the second figure. */
const LONG_TURN_MS = 4;
const LONGEST_REST_MS = 50;

interface Line {
  readonly waiting: (() => void)[];
  restUntil: number;
}

/**
 * Shares the main thread between tenants. Work that computes waits for a turn, and turns go round the tenants, one in
 * each pass of the event loop, however many lanes and requests each has. The rest after a long turn lets the others
 * make their trips to Redis. A tenant that is alone never waits.
 */
export class Turns {
  readonly #lines = new Map<string, Line>();
  #last = { tenantId: '', at: Number.NEGATIVE_INFINITY };
  #sharedUntil = 0;
  #serving = false;
  #wake: NodeJS.Timeout | undefined;

  take(tenantId: string): Promise<void> | undefined {
    const now = performance.now();
    if (tenantId !== this.#last.tenantId) this.#sharedUntil = this.#last.at + COMPANY_MS;
    this.#last = { tenantId, at: now };
    if (now > this.#sharedUntil && !this.#lines.get(tenantId)?.waiting.length) return undefined;
    const line = this.#lines.get(tenantId) ?? { waiting: [], restUntil: 0 };
    this.#lines.set(tenantId, line);
    return new Promise((resolve) => {
      line.waiting.push(resolve);
      this.#serve();
    });
  }

  #serve(): void {
    if (this.#serving) return;
    clearTimeout(this.#wake);
    const now = performance.now();
    let soonest = Number.POSITIVE_INFINITY;
    for (const [tenantId, line] of this.#lines) {
      if (line.restUntil > now) {
        if (line.waiting.length > 0) soonest = Math.min(soonest, line.restUntil);
        continue;
      }
      this.#lines.delete(tenantId);
      if (line.waiting.length === 0) continue;
      this.#lines.set(tenantId, line);
      this.#give(line);
      return;
    }
    if (Number.isFinite(soonest)) this.#wake = setTimeout(() => this.#serve(), soonest - now);
  }

  /** Promises settle between two immediates, so the second sees how long the turn took. */
  #give(line: Line): void {
    let began = 0;
    this.#serving = true;
    setImmediate(() => {
      began = performance.now();
      line.waiting.shift()?.();
    });
    setImmediate(() => {
      const now = performance.now();
      if (now - began > LONG_TURN_MS) line.restUntil = now + Math.min(now - began, LONGEST_REST_MS);
      this.#serving = false;
      this.#serve();
    });
  }
}
