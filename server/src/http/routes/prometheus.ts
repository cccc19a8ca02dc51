import { asUnavailable, MillraceError, type Tenant } from '@millrace/engine';
import { may, type Principal } from '@millrace/tenants';
import { z } from 'zod';
import { Scrape } from '../prometheus.ts';
import { type Route, route, type Services } from '../route.ts';

const CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8';
/** For one scrape. Its parts are networks, nodes and edges, which have up to 6 series each. */
const MOST = { tenants: 1000, parts: 20_000 } as const;

async function tenantsOf(principal: Principal, { tenants, rateLimit }: Services): Promise<Tenant[]> {
  if (principal.kind === 'key') {
    if (!may(principal, 'read', { tenant: principal.tenant })) {
      throw new MillraceError('FORBIDDEN', 'This key may not do that.', {
        kind: 'forbidden',
        fix: 'Use a key with the read_only role or above.',
      });
    }
    rateLimit.count(principal.tenant);
    return [principal.tenant];
  }
  const ids = principal.kind === 'operator' ? await tenants.ids() : [...principal.roles.keys()];
  const found = (await Promise.all(ids.map((id) => tenants.byId(id)))).filter((tenant) => tenant !== undefined);
  if (principal.kind === 'person') for (const tenant of found) rateLimit.count(tenant);
  return found.sort((one, other) => (one.name < other.name ? -1 : 1));
}

const unlessRemoved = (error: unknown): undefined => {
  if (error instanceof MillraceError && error.code === 'NETWORK_NOT_FOUND') return undefined;
  throw error;
};

/** Adds whole networks until the tenant has had `parts`. False if that left some out. */
async function addTenant(scrape: Scrape, { engine, hub }: Services, tenant: Tenant, parts: number): Promise<boolean> {
  const api = engine.tenant(tenant);
  scrape.addUsage(tenant.name, await api.usage());
  let left = parts;
  for (let cursor: string | undefined; ; ) {
    const { items, next } = await api.networks({ cursor });
    for (const summary of items) {
      if (left <= 0) return false;
      const status = await api.network(summary.name).status().catch(unlessRemoved);
      if (!status) continue;
      scrape.addNetwork(tenant.name, summary.name, status);
      for (const budget of await hub.tenant(tenant).networks.statuses([summary])) scrape.addBudget(tenant.name, budget);
      left -= 1 + Object.keys(status.nodes).length + status.edges.length;
    }
    if (next === null) return true;
    cursor = next;
  }
}

export const prometheusRoutes: readonly Route[] = [
  route(
    {
      id: 'getPrometheusMetrics',
      method: 'get',
      path: '/metrics',
      summary: "Metrics for Prometheus: of the key's own tenant, or for the operator of all.",
      needs: 'key',
      rawAnswer: { 'text/plain': z.string() },
    },
    async ({ services, principal, response }) => {
      const all = await tenantsOf(principal, services);
      const shown = all.slice(0, MOST.tenants);
      const scrape = new Scrape();
      if (principal.kind === 'operator') scrape.addProcess();
      scrape.add(
        'millrace_tenants_omitted',
        'Tenants that this scrape had no room for.',
        {},
        all.length - shown.length,
      );
      // Equal shares, so that no tenant can push out another.
      const share = Math.floor(MOST.parts / shown.length);
      for (const tenant of shown) {
        // One tenant's own Redis may be down while the rest are well.
        const isWhole = await addTenant(scrape, services, tenant, share).catch((error: unknown) => {
          if (error instanceof MillraceError || asUnavailable(error)) return false;
          throw error;
        });
        const help = "1 if some of the tenant's networks did not fit in this scrape, or could not be read.";
        scrape.add('millrace_tenant_incomplete', help, { tenant: tenant.name }, Number(!isWhole));
      }
      response.setHeader('Content-Type', CONTENT_TYPE).end(scrape.text());
    },
  ),
];
