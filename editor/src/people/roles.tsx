import type { Actor, Role } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import { useHolds } from '../state/session.ts';

export const ROLES: Readonly<Record<Role, { title: string; may: string }>> = {
  read_only: { title: 'Read only', may: 'Sees networks and messages. Changes nothing.' },
  user: { title: 'User', may: 'Deploys and runs networks, and sends and receives.' },
  admin: { title: 'Admin', may: 'Runs networks, manages people, keys and secrets, and reads the audit log.' },
  owner: { title: 'Owner', may: 'Does all that an admin does, appoints owners, and links to other tenants.' },
};

/** Those that whoever is signed in may give. */
export function RoleOptions(): ReactNode {
  return (Object.keys(ROLES) as Role[]).filter(useHolds()).map((role) => (
    <option key={role} value={role}>
      {ROLES[role].title}
    </option>
  ));
}

export function actorText(actor: Actor): string {
  if (actor.kind === 'operator') return 'The operator';
  return actor.kind === 'key' ? `Key: ${actor.name || actor.id}` : (actor.name ?? actor.id);
}
