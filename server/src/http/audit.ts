import type { Json, Tenant } from '@millrace/engine';
import { actorOf, type Principal } from '@millrace/tenants';
import type { Request } from 'express';
import type { Admission } from './access.ts';
import type { Route, Services } from './route.ts';

const MAX_VALUE_LENGTH = 256;

const isAudited = ({ method, needs, audit }: Route): boolean =>
  audit !== false && method !== 'get' && needs !== 'exchange';

/** What a request adds to its entry in the audit log. With nothing added, that is the caller, the route and the path. */
export class AuditNote {
  readonly #target: Record<string, string> = {};
  #principal?: Principal;
  #tenantIds: readonly string[];

  constructor({ principal, tenant }: Admission) {
    this.#principal = principal;
    this.#tenantIds = tenant ? [tenant.id] : [];
  }

  /** Names and numbers that say what was changed. Never a body, or a value that could be secret. */
  add(facts: Readonly<Record<string, string | number | undefined>>): void {
    for (const [name, value] of Object.entries(facts)) {
      if (value !== undefined) this.#target[name] = String(value).slice(0, MAX_VALUE_LENGTH);
    }
  }

  /** For a route whose path names no tenant, or that learns who is asking from its body. */
  place(principal: Principal, tenantIds: Iterable<string>): void {
    this.#principal = principal;
    this.#tenantIds = [...tenantIds];
  }

  /** Never rejects: the change has been made, and its answer may be the only copy of a key. */
  async record(route: Route, request: Request, { tenants, engine, log }: Services): Promise<void> {
    if (!this.#principal || !isAudited(route)) return;
    const { tenant, ...names } = request.params as Record<string, string>;
    this.add(names);
    const change = { actor: actorOf(this.#principal), action: route.id, target: this.#target };
    const write = async (into: Tenant): Promise<void> => {
      const entry = await tenants.audit.record(into, change);
      await engine.tenant(into).announce('audit.recorded', entry as unknown as Json);
    };
    try {
      const found = await Promise.all(this.#tenantIds.map((id) => tenants.byId(id)));
      const standing = found.filter((each) => each !== undefined);
      if (standing.length === 0) log.info({ audit: { ...change, tenant } }, 'A change was made.');
      await Promise.all(standing.map(write));
    } catch (err) {
      log.error({ err, audit: { ...change, tenant } }, 'A change was made, but could not be recorded or announced.');
    }
  }
}
