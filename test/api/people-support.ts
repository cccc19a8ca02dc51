import { randomUUID } from 'node:crypto';
import { apiAt, ok } from '../support/fixtures.ts';
import { cookieOf, OWN_PAGE } from './support.ts';

export const PASSWORD = 'correct horse battery';
export const newEmail = () => `${randomUUID().slice(0, 8)}@example.com`;

/** Requests as a browser that holds the cookie which `reply` set. */
export function browserAt(server, reply, headers = {}) {
  const sent = { cookie: cookieOf(reply), ...OWN_PAGE, ...headers };
  const request = (method, path, body?) => apiAt(server.url).request(method, path, body, sent);
  return { request, headers: sent, me: () => request('GET', '/v1/me') };
}

export const invite = (tenant, email, role) => ok(tenant.post('/invitations', { email, role }));
export const accept = (server, { token }, password = PASSWORD, headers = {}) =>
  apiAt(server.url).post('/v1/invitations/accept', { token, password, name: 'A person' }, headers);

/** A signed-in member. `in` makes a request under the tenant's path. */
export async function join(server, tenant, role, email = newEmail(), headers = {}) {
  const reply = await accept(server, await invite(tenant, email, role), PASSWORD, headers);
  const { id } = await ok(Promise.resolve(reply));
  const browser = browserAt(server, reply, headers);
  return {
    ...browser,
    id,
    email,
    in: (method, path, body?) => browser.request(method, `/v1/tenants/${tenant.name}${path}`, body),
  };
}
