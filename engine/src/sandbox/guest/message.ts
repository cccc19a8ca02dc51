import { type Ask, type Host, Refused, refuse } from './host.ts';
import { parseExactly } from './json.ts';
import { linesOf, spilledChunks } from './streams.ts';

/** The fields that neighbouring messages mostly share. */
export interface Traits {
  type: string;
  source: string;
  group: string | null;
  attributes: object;
  attempt: number;
  spilledBytes?: number;
}

/** What every message reaches the host through. */
export interface Reach {
  host: Host;
  askFor(call: number): Ask;
  longestLine: number;
}

function parseBody(text: string, hasLongNumber: boolean | undefined): unknown {
  try {
    return parseExactly(text, hasLongNumber);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // Still a SyntaxError, for a function that catches one.
    const fix = 'Send JSON to this node, or read message.body as text.';
    throw Object.assign(error, { cause: refuse('BODY_NOT_JSON', `The body is not JSON: ${error.message}`, fix) });
  }
}

function readSpilled(host: Host, call: number): string {
  const tagged = host.read(call);
  if (tagged[0] === 'e') throw new Refused().because(JSON.parse(tagged.slice(1)));
  return tagged.slice(1);
}

function readOnDemand(message: object, host: Host, call: number): void {
  let body: string | undefined;
  Object.defineProperty(message, 'body', { enumerable: true, get: () => (body ??= readSpilled(host, call)) });
}

/** Frozen, because returning it passes on the original: an edit would be lost without a word. */
export class Message {
  declare readonly id: string;
  declare readonly trackingId: string;
  declare readonly type: string;
  declare readonly source: string;
  declare readonly group: string | null;
  declare readonly attributes: object;
  declare readonly attempt: number;
  declare readonly bytes: number | undefined;
  declare readonly body: string;
  readonly #reach: Reach;
  readonly #call: number;
  /** Undefined for a body that has spilled. */
  readonly #hasLongNumber: boolean | undefined;

  constructor(
    reach: Reach,
    call: number,
    traits: Traits,
    id: string,
    trackingId: string,
    body?: string,
    bytes?: number,
    hasLongNumber?: boolean,
  ) {
    this.#reach = reach;
    this.#call = call;
    this.#hasLongNumber = hasLongNumber;
    this.id = id;
    this.trackingId = trackingId;
    this.type = traits.type;
    this.source = traits.source;
    this.group = traits.group;
    this.attributes = traits.attributes;
    this.attempt = traits.attempt;
    this.bytes = bytes ?? traits.spilledBytes;
    if (body === undefined) readOnDemand(this, reach.host, call);
    else this.body = body;
    Object.freeze(this);
  }

  // Getters, so that they are made only if used, and still work when destructured.
  get json(): () => unknown {
    return () => parseBody(this.body, this.#hasLongNumber);
  }

  get lines(): () => AsyncIterable<string> {
    const { askFor, longestLine } = this.#reach;
    const isSpilled = this.#hasLongNumber === undefined;
    return () => linesOf(isSpilled ? spilledChunks(askFor(this.#call)) : [this.body], longestLine);
  }
}
