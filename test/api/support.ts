import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { apiAt, ok } from '../support/fixtures.ts';

export const INLINE_BYTES = 262_144;

export function expectProblem(reply, status: number, code?: string) {
  expect(reply.body).toMatchObject({
    status,
    code: code ?? expect.stringMatching(/^[A-Z][A-Z_]+$/),
    detail: expect.stringMatching(/\w/),
    fix: expect.stringMatching(/\w/),
  });
  expect(reply.status).toBe(status);
  expect(reply.headers.get('content-type')).toBe('application/problem+json');
}

export const bodies = (messages) => messages.map(({ body }) => body);

/** A POST whose body the test writes, or leaves unfinished, by hand. */
export function openPost(api, path: string, headers = {}) {
  const upload = request(api.url + path, {
    method: 'POST',
    agent: false,
    headers: { authorization: `Bearer ${api.key}`, ...headers },
  });
  upload.flushHeaders();
  const reply = async () => {
    const [response] = await once(upload, 'response');
    const body = JSON.parse(await text(response));
    return { status: response.statusCode, headers: new Headers(response.headers), body };
  };
  const leave = () => upload.on('error', () => undefined).destroy();
  return { upload, reply, leave };
}

/** Every route that the server describes, with its path's parameters filled in from `names`. */
export async function routesOf(server, names = {}) {
  const { paths } = await ok(apiAt(server.url).get('/openapi.json'));
  return Object.entries(paths).flatMap(([template, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      template,
      path: template.replace(/{(\w+)}/g, (_, name) => names[name] ?? '1'),
    })),
  );
}

export const OWN_PAGE = { 'millrace-session': '1' };
export const signIn = (server, proof, headers?) => apiAt(server.url).post('/v1/sessions', proof, headers);
export const cookieOf = (reply) => reply.headers.get('set-cookie').split(';')[0];
