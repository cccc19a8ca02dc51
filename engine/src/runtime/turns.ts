/** How long a tenant counts as present after its last turn. */
const COMPANY_MS = 2000;
/** A tenant that has lately taken more than this part of the main thread's time is heavy. */
const SHARE = 0.25;
/** How far past its share a light tenant may be, and the most that is held against a heavy one. */
const LEEWAY_MS = 100;
const MOST_DEBT_MS = 300;
/** A light tenant's next step mostly follows within this time, after a trip to Redis or the sandbox. */
const NEXT_STEP_MS = 10;

interface Line {
  readonly waiting: (() => void)[];
  /** When its turns so far will have come down to its share. */
  evenAt: number;
}

/**
 * Shares the main thread between tenants. Work that computes waits for a turn, and turns go round the tenants, one in
 * each pass of the event loop, however many lanes and requests each has. A heavy tenant gets only the time that the
 * light ones leave, so their messages do not wait at every step. A tenant that is alone never waits.
 */
export class Turns {
  readonly #lines = new Map<string, Line>();
  #last = { tenantId: '', at: Number.NEGATIVE_INFINITY };
  #lastLight: { line?: Line; at: number } = { at: Number.NEGATIVE_INFINITY };
  #sharedUntil = 0;
  #serving = false;
  #wake: NodeJS.Timeout | undefined;

  take(tenantId: string): Promise<void> | undefined {
    const now = performance.now();
    if (tenantId !== this.#last.tenantId) this.#sharedUntil = this.#last.at + COMPANY_MS;
    this.#last = { tenantId, at: now };
    if (now > this.#sharedUntil && !this.#lines.get(tenantId)?.waiting.length) return undefined;
    const line = this.#lines.get(tenantId) ?? { waiting: [], evenAt: 0 };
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
    let heavy: [string, Line] | undefined;
    for (const [tenantId, line] of this.#lines) {
      if (line.waiting.length === 0) {
        if (line.evenAt <= now) this.#lines.delete(tenantId);
      } else if (line.evenAt - now > LEEWAY_MS) {
        heavy ??= [tenantId, line];
      } else {
        this.#lastLight = { line, at: now };
        this.#give(tenantId, line);
        return;
      }
    }
    if (!heavy) return;
    const waitMs = this.#lastLight.line === heavy[1] ? 0 : this.#lastLight.at + NEXT_STEP_MS - now;
    if (waitMs > 0) this.#wake = setTimeout(() => this.#serve(), waitMs);
    else this.#give(...heavy);
  }

  /** Promises settle between two immediates, so the second sees how long the turn took. */
  #give(tenantId: string, line: Line): void {
    let began = 0;
    this.#serving = true;
    this.#lines.delete(tenantId);
    this.#lines.set(tenantId, line);
    setImmediate(() => {
      began = performance.now();
      line.waiting.shift()?.();
    });
    setImmediate(() => {
      const now = performance.now();
      line.evenAt = Math.min(Math.max(line.evenAt, began) + (now - began) / SHARE, now + MOST_DEBT_MS);
      this.#serving = false;
      this.#serve();
    });
  }
}
