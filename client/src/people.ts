import type {
  Identity,
  Invitation,
  InvitationOffer,
  KeyRequest,
  KeySummary,
  Member,
  Page,
  PageRequest,
  Role,
  SignedIn,
  SignInLink,
} from '@millrace/engine/wire';
import { type Http, path } from './http.ts';

/** It works once, and is given only this once. */
export type OneTimeLink = SignInLink & { url: string };

export interface KeyClient {
  list(page?: PageRequest): Promise<Page<KeySummary>>;
  /** The key itself is given only this once. */
  create(request: KeyRequest): Promise<{ id: string; key: string }>;
  revoke(id: string): Promise<void>;
}

export interface MemberClient {
  list(page?: PageRequest): Promise<Page<Member>>;
  setRole(id: string, role: Role): Promise<Member>;
  remove(id: string): Promise<void>;
  /** Refused for a member who also belongs to another tenant. */
  resetLink(id: string): Promise<OneTimeLink>;
}

export interface InvitationClient {
  list(page?: PageRequest): Promise<Page<Invitation>>;
  create(terms: { email: string; role: Role }): Promise<Invitation & OneTimeLink>;
  withdraw(id: string): Promise<void>;
}

/** For a page that the server itself served, since a person is signed in by a cookie. */
export interface AccountClient {
  inspectInvitation(token: string): Promise<InvitationOffer>;
  /** `password` is that of the account, if the invited address has one, and else makes it. */
  acceptInvitation(answer: { token: string; password: string; name?: string }): Promise<SignedIn>;
  resetPassword(answer: { token: string; password: string }): Promise<SignedIn>;
  changePassword(change: { current: string; password: string }): Promise<void>;
  rename(name: string): Promise<Identity>;
  leave(tenant: string): Promise<void>;
}

export async function makeLink<Link extends SignInLink>(
  http: Http,
  target: string,
  json?: object,
): Promise<Link & OneTimeLink> {
  const link = await http.json<Link>('POST', target, { json });
  return { ...link, url: http.urlOf(link.path) };
}

export const keyClient = (http: Http, base: string): KeyClient => ({
  list: (query) => http.json('GET', base, { query }),
  create: (json) => http.json('POST', base, { json }),
  revoke: async (id) => http.json('DELETE', path(base, id)),
});

export const memberClient = (http: Http, base: string): MemberClient => ({
  list: (query) => http.json('GET', base, { query }),
  setRole: async (id, role) => http.json('PATCH', path(base, id), { json: { role } }),
  remove: async (id) => http.json('DELETE', path(base, id)),
  resetLink: async (id) => makeLink(http, path(base, id, 'reset-links')),
});

export const invitationClient = (http: Http, base: string): InvitationClient => ({
  list: (query) => http.json('GET', base, { query }),
  create: (terms) => makeLink<Invitation & SignInLink>(http, base, terms),
  withdraw: async (id) => http.json('DELETE', path(base, id)),
});

export const accountClient = (http: Http): AccountClient => ({
  inspectInvitation: (token) => http.json('POST', '/v1/invitations/inspect', { json: { token } }),
  acceptInvitation: (json) => http.json('POST', '/v1/invitations/accept', { json }),
  resetPassword: (json) => http.json('POST', '/v1/password-resets', { json }),
  changePassword: (json) => http.json('POST', '/v1/me/password', { json }),
  rename: (name) => http.json('PATCH', '/v1/me', { json: { name } }),
  leave: async (tenant) => http.json('DELETE', path('/v1/tenants', tenant, 'membership')),
});
