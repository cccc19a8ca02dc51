import type { Socket } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { type Connect, type HttpRequest, type HttpResponse, MillraceError, messageOf, Outage } from '@millrace/engine';
import type { Agent } from 'undici';
import { guardedAgent } from './agent.ts';
import { badAnswer, codeOf, readAnswer } from './answer.ts';
import { mayReach, type Rules } from './guard.ts';
import { badRequest, firstHop, type Hop, isRedirect, nextHop } from './hops.ts';
import { openSocket } from './sockets.ts';

const CALL_MS = 60_000;
const REDIRECTS = 20;

const outage = (url: URL, reason: string, cause?: unknown): Outage =>
  new Outage('FETCH_FAILED', `Cannot get an answer from ${url.origin}: ${reason}.`, {
    fix: 'Check the URL, and that the service is up.',
    cause,
  });

const redirectRefused = (url: URL, reason: string): MillraceError =>
  new MillraceError('FETCH_REDIRECT', `${url.origin} redirects ${reason}.`, {
    fix: 'Fetch the final URL, or set `redirect` to "manual" to see where it leads.',
  });

function explain(url: URL, error: unknown): MillraceError {
  if (error instanceof MillraceError) return error;
  const code = codeOf(error);
  if (code === 'UND_ERR_INVALID_ARG' || code === 'UND_ERR_NOT_SUPPORTED') {
    return badRequest(messageOf(error), 'Use a standard method, and headers of plain text on one line.');
  }
  const isGarbled = code === 'UND_ERR_HEADERS_OVERFLOW' || (error instanceof Error && error.name === 'HTTPParserError');
  return isGarbled ? badAnswer(url, error) : outage(url, messageOf(error).trim() || code, error);
}

/** One tenant's way out, with connections of its own. */
export class Egress {
  readonly #sockets = new Set<Socket>();
  readonly #callMs: number;
  #rules: Rules;
  #agent?: Promise<Agent>;

  constructor(rules: Rules, callMs = CALL_MS) {
    this.#rules = rules;
    this.#callMs = callMs;
  }

  /** The engine's `Fetch`. When `request.signal` aborts, it rejects with that reason, unless it is a time-out. */
  async fetch(request: HttpRequest): Promise<HttpResponse> {
    const hop = firstHop(request);
    const { signal } = request;
    const call = new AbortController();
    // undici notices an abort only once it has connected, so the caller is answered from here.
    const aborted = new Promise<never>((_, reject) => {
      call.signal.addEventListener('abort', () => reject(call.signal.reason));
    });
    const timeOut = (): void => call.abort(outage(hop.url, 'it timed out'));
    const giveUp = (): void => (signal?.reason?.name === 'TimeoutError' ? timeOut() : call.abort(signal?.reason));
    const timer = setTimeout(timeOut, this.#callMs);
    if (signal?.aborted) giveUp();
    signal?.addEventListener('abort', giveUp);
    try {
      return await Promise.race([aborted, this.#follow(hop, request.redirect ?? 'follow', call.signal)]);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
    }
  }

  async connect(target: Parameters<Connect>[0]): Promise<Socket> {
    const socket = await openSocket(target, () => this.#rules);
    this.#sockets.add(socket);
    return socket.once('close', () => this.#sockets.delete(socket));
  }

  /** New rules also end the open sockets that they forbid. An HTTP call in flight may finish. */
  obey(rules: Rules): void {
    if (isDeepStrictEqual(rules, this.#rules)) return;
    this.#rules = rules;
    for (const socket of this.#sockets) if (!mayReach(socket.remoteAddress ?? '', rules)) socket.destroy();
    this.#agent?.then((agent) => agent.close()).catch(() => {});
    this.#agent = undefined;
  }

  async close(): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await (await this.#agent)?.destroy();
  }

  async #follow(first: Hop, redirect: HttpRequest['redirect'], signal: AbortSignal): Promise<HttpResponse> {
    let hop = first;
    for (let count = 0; count <= REDIRECTS; count++) {
      const response = await this.#send(hop, signal).catch((error: unknown) => Promise.reject(explain(hop.url, error)));
      const location = response.headers.find(([name]) => name === 'location')?.[1];
      if (!isRedirect(response.status) || location === undefined || redirect === 'manual') {
        return { ...response, redirected: count > 0 };
      }
      if (redirect === 'error') throw redirectRefused(hop.url, 'and `redirect` is "error"');
      hop = nextHop(hop, response.status, location);
    }
    throw redirectRefused(first.url, `more than ${REDIRECTS} times`);
  }

  async #send({ url, method, headers, body }: Hop, signal: AbortSignal): Promise<Omit<HttpResponse, 'redirected'>> {
    this.#agent ??= guardedAgent(() => this.#rules);
    const agent = await this.#agent;
    signal.throwIfAborted();
    const path = url.pathname + url.search;
    const answer = await agent.request({ origin: url.origin, path, method, headers: headers.flat(), body, signal });
    return {
      url: url.href,
      status: answer.statusCode,
      statusText: answer.statusText,
      headers: Object.entries(answer.headers).flatMap(([name, values = []]) =>
        [values].flat().map((value): [string, string] => [name, value]),
      ),
      body: await readAnswer(url, answer.body, answer.headers['content-encoding']?.toString()),
    };
  }
}
