import { type Ask, type Host, Refused, refuse } from './host.ts';
import { parseExactly } from './json.ts';
import { linesOf, spilledChunks } from './streams.ts';

export interface Arrival {
  call: number;
  head: string;
  /** Undefined when it has spilled. */
  body: string | undefined;
  hasLongNumber: boolean | undefined;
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

/** Frozen, because returning it passes on the original: an edit would be lost without a word. */
export function createMessage(host: Host, ask: Ask, arrival: Arrival, longestLine: number): object {
  const message = JSON.parse(arrival.head);
  let { body } = arrival;
  if (body === undefined) {
    Object.defineProperty(message, 'body', { enumerable: true, get: () => (body ??= readSpilled(host, arrival.call)) });
  } else {
    message.body = body;
  }
  message.json = (): unknown => parseBody(message.body, arrival.hasLongNumber);
  message.lines = (): AsyncIterable<string> => linesOf(body === undefined ? spilledChunks(ask) : [body], longestLine);
  Object.freeze(message.attributes);
  return Object.freeze(message);
}
