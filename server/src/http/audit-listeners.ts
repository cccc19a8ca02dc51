import { type EventType, MillraceError, type NetworkFile, quoted, type Tenant } from '@millrace/engine';
import { may, type Principal } from '@millrace/tenants';

const AUDIT: EventType = 'audit.recorded';

/**
 * Whoever can change a network can send its messages anywhere. So every version that listens to the audit log, not
 * just the first, takes a role that may read that log.
 */
export function checkAuditListeners({ nodes }: NetworkFile, principal: Principal, tenant: Tenant): void {
  if (may(principal, 'administer', { tenant })) return;
  for (const [name, { type, types }] of Object.entries(nodes)) {
    if (type !== 'events' || !Array.isArray(types) || !types.includes(AUDIT)) continue;
    throw new MillraceError('FORBIDDEN', `Node ${quoted(name)} sends the audit log, which this role may not read.`, {
      kind: 'forbidden',
      fix: `Ask an admin to deploy this network, or take ${AUDIT} out of its types.`,
    });
  }
}
