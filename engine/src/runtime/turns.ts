/** How long a tenant counts as present after its last turn. */
const COMPANY_MS = 2000;
/** A tenant that has lately taken more than this part of the main thread's time is heavy. */
const SHARE = 0.25;
/** How far past its share a light tenant may be, and the most that is held against a heavy one. */
const LEEWAY_MS = 120;
const MOST_DEBT_MS = 300;
/** A light tenant's next step mostly follows within this time, after a trip to Redis or the sandbox. */
const NEXT_STEP_MS = 10;

/** Nobody waits long for a turn this short, so it is not held against its tenant. */
const FREE_MS = 1;
/** A longer turn may have been held up by the operating system or the garbage collector. */
const MOST_CHARGED_MS = 15;
/** A heavy tenant has a turn at least this often. */
const LONGEST_WAIT_MS = 50;
const RECHECK_MS = 1;

/** A tenant, and how many of its scripts Redis has yet to answer. */
interface Taker {
  readonly tenant: { readonly id: string };
  readonly scripts: number;
}

interface Line {
  readonly taker: Taker;
  servedAt: number;
  /** It stays so until it has nothing left to do. */
  isHeavy: boolean;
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

  take(taker: Taker): Promise<void> | undefined {
    const tenantId = taker.tenant.id;
    const now = performance.now();
    if (tenantId !== this.#last.tenantId) this.#sharedUntil = this.#last.at + COMPANY_MS;
    this.#last = { tenantId, at: now };
    if (now > this.#sharedUntil && !this.#lines.get(tenantId)?.waiting.length) return undefined;
    const line = this.#lines.get(tenantId) ?? { taker, waiting: [], evenAt: 0, servedAt: 0, isHeavy: false };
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
    let isAnyWaiting = false;
    for (const [tenantId, line] of this.#lines) {
      if (line.waiting.length === 0) {
        if (line.evenAt <= now && line.taker.scripts === 0) this.#lines.delete(tenantId);
        continue;
      }
      isAnyWaiting = true;
      line.isHeavy ||= line.evenAt - now > LEEWAY_MS;
      if (!line.isHeavy) this.#lastLight = { line, at: now };
      else if (this.#standsBack(line, now)) continue;
      this.#give(tenantId, line);
      return;
    }
    if (isAnyWaiting) this.#wake = setTimeout(() => this.#serve(), RECHECK_MS);
  }

  /** A heavy tenant waits for a light one's next step, and for Redis to finish its own earlier scripts. */
  #standsBack(line: Line, now: number): boolean {
    if (now > line.servedAt + LONGEST_WAIT_MS) return false;
    const light = this.#lastLight;
    return line.taker.scripts > 0 || (light.line !== line && now < light.at + NEXT_STEP_MS);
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
      const owed = Math.max(0, Math.min(now - began, MOST_CHARGED_MS) - FREE_MS) / SHARE;
      line.evenAt = Math.min(Math.max(line.evenAt, began) + owed, now + MOST_DEBT_MS);
      line.servedAt = now;
      this.#serving = false;
      this.#serve();
    });
  }
}
