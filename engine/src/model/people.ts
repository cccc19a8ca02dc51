import type { Role } from './wire.ts';

/** What a key holds: a role in its tenant, or the use of one External node. */
export type Grant = { readonly role: Role } | { readonly network: string; readonly node: string };

/** Who did something, as they were then. `name` is a key's name, or a person's email address. */
export type Actor = { kind: 'operator' } | { kind: 'key' | 'person'; id: string; name?: string };

export type KeyRequest = Grant & { name?: string; expiresAt?: string };

/** All that is ever shown of a key after it is made. */
export type KeySummary = KeyRequest & {
  id: string;
  createdAt: string;
  createdBy?: Actor;
  /** Up to a minute behind. */
  lastUsedAt?: string;
};

export interface Member {
  id: string;
  email: string;
  name: string;
  role: Role;
}

export interface Invitation {
  id: string;
  email: string;
  role: Role;
  createdBy: Actor;
  expiresAt: string;
}

/** What the holder of an invitation's link may know. */
export interface InvitationOffer {
  tenant: string;
  email: string;
  role: Role;
}

export interface AuditEntry {
  id: string;
  at: string;
  actor: Actor;
  /** The route's `operationId`. */
  action: string;
  /** The names in the request's path, and what the route adds. Never a body or a secret. */
  target: Record<string, string>;
}
