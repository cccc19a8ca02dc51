import { STATUS_CODES } from 'node:http';
import { MillraceError } from '../model/errors.ts';
import type { Message, Output } from '../model/message.ts';
import type { Fetch } from '../model/node-tools.ts';
import type { NodeInstance } from '../model/node-type.ts';
import type { FetchStub, Json, StubAnswer, TestMessage } from '../model/wire.ts';
import { quoted } from '../model/words.ts';
import type { Ledger } from './ledger.ts';

export interface SeenRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

const textOf = (body: Json): string => (typeof body === 'string' ? body : JSON.stringify(body));

export const outputOf = ({ body, group, attributes }: TestMessage): Output => ({
  body: textOf(body),
  group,
  attributes,
});

/** Stands in for a node. Each run takes the next answer, and after the last it sends nothing. */
export function stubbedNode(stub: 'pass' | readonly StubAnswer[] = []): NodeInstance {
  let runs = 0;
  return {
    async process({ messages }) {
      if (stub === 'pass') return { results: [[messages[0] as Message]] };
      const { send = [], fail } = stub[runs++] ?? {};
      if (fail === undefined) return { results: [send.map(outputOf)] };
      return { results: [], error: new MillraceError('STUB_FAILED', fail, { fix: "This is the test's own stub." }) };
    },
  };
}

const answers = (stub: FetchStub, method: string, url: string): boolean =>
  (stub.method?.toUpperCase() ?? method) === method &&
  (stub.url.endsWith('*') ? url.startsWith(stub.url.slice(0, -1)) : url === stub.url || url === `${stub.url}/`);

/** Answers from `stubs` alone. Those that fit a request are used in turn, and the last of them again and again. */
export function stubbedFetch(ledger: Ledger, stubs: readonly FetchStub[], seen: SeenRequest[]): Fetch {
  const used = new Set<FetchStub>();
  return async ({ url, headers = [], body: sent = '', method: given = 'GET' }) => {
    const method = given.toUpperCase();
    const fitting = stubs.filter((stub) => answers(stub, method, url));
    const stub = fitting.find((each) => !used.has(each)) ?? fitting.at(-1);
    if (!stub) {
      const fix = 'Add its URL under fetch, or the node under stubs.';
      return ledger.fail(
        new MillraceError('NO_STUB', `Nothing answers ${method} ${quoted(url)} in this test.`, { fix }),
      );
    }
    used.add(stub);
    const { status = 200, body = '' } = stub;
    const answer = Buffer.from(textOf(body));
    ledger.spend('runs');
    ledger.spend('bytes', url.length + headers.join().length + sent.length + answer.length);
    const lowered = (pairs: [string, string][]): Record<string, string> =>
      Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));
    seen.push({ method, url, headers: lowered(headers), body: Buffer.from(sent).toString() });
    const mediaType = typeof body === 'string' ? 'text/plain; charset=utf-8' : 'application/json';
    return {
      url,
      status,
      statusText: STATUS_CODES[status] ?? '',
      headers: Object.entries({ 'content-type': mediaType, ...lowered(Object.entries(stub.headers ?? {})) }),
      redirected: false,
      body: answer,
    };
  };
}
