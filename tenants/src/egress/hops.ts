import { type HttpRequest, MillraceError } from '@millrace/engine';

/** One request on the wire: the tenant's own, or one that a redirect asked for. Header names are in lower case. */
export interface Hop {
  readonly url: URL;
  readonly method: string;
  readonly headers: readonly [string, string][];
  readonly body?: string | Uint8Array;
}

/** These describe the connection, which is ours. */
const CONNECTION_HEADERS = /^(host|connection|keep-alive|content-length|transfer-encoding|te|upgrade|expect)$/;
/** Any header might be a credential (`X-Api-Key`), so only these follow a redirect to another origin. */
const HARMLESS_HEADERS = /^(accept(-encoding|-language)?|content-(type|encoding|language)|user-agent|range)$/;
/** `trim` would also take 0xA0, the last byte of many a character in UTF-8. */
const PADDING = /^[ \t\r\n]+|(?<![ \t\r\n])[ \t\r\n]+$/g;

/** Never repeats the URL or a header's value, which may hold a secret. */
export const badRequest = (cause: string, fix: string): MillraceError =>
  new MillraceError('FETCH_BAD_REQUEST', `Cannot fetch: ${cause}.`, { fix });

function parseUrl(text: string, base?: URL): URL {
  const subject = base ? `the URL that ${base.origin} redirects to` : 'the URL';
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw badRequest(`${subject} is not an http or https URL`, 'Use a whole URL, such as https://example.com/orders.');
  }
  if (url.username || url.password) {
    throw badRequest(`${subject} holds a user name or password`, 'Send them in an Authorization header.');
  }
  url.hash = '';
  return url;
}

export function firstHop({ url, method = 'GET', headers = [], body }: HttpRequest): Hop {
  if (body !== undefined && /^(GET|HEAD)$/i.test(method)) {
    throw badRequest('a GET or HEAD request cannot have a body', 'Set `method` to POST, or leave the body out.');
  }
  const given = headers
    .map(([name, value]): [string, string] => [name.toLowerCase(), value.replace(PADDING, '')])
    .filter(([name]) => !CONNECTION_HEADERS.test(name));
  const defaults = Object.entries({
    accept: '*/*',
    'accept-encoding': 'gzip, br',
    'user-agent': 'millrace',
    ...(typeof body === 'string' && { 'content-type': 'text/plain;charset=UTF-8' }),
  }).filter(([name]) => !given.some(([other]) => other === name));
  return { url: parseUrl(url), method: method.toUpperCase(), headers: [...given, ...defaults], body };
}

export const isRedirect = (status: number): boolean => [301, 302, 303, 307, 308].includes(status);

export function nextHop(hop: Hop, status: number, location: string): Hop {
  const url = parseUrl(location, hop.url);
  const headers = hop.headers.filter(([name]) => url.origin === hop.url.origin || HARMLESS_HEADERS.test(name));
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status < 303 && hop.method === 'POST';
  if (!becomesGet) return { ...hop, url, headers };
  return { url, method: 'GET', headers: headers.filter(([name]) => !name.startsWith('content-')) };
}
