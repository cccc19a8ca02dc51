import type { Actor, Tenant } from '@millrace/engine';
import type { Principal } from '../access.ts';

/** How things stand now, for a link that was made a while ago. */
export interface Lookups {
  tenant(id: string): Promise<Tenant | undefined>;
  principal(actor: Actor): Promise<Principal | undefined>;
}
