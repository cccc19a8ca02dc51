import type { Page, PageRequest, TenantChange, TenantSettings } from '@millrace/engine/wire';
import { type Http, path } from './http.ts';

export const TENANTS = '/v1/tenants';

/** What the operator can do with tenants. */
export interface OperatorClient {
  list(page?: PageRequest): Promise<Page<{ name: string; createdAt: string; suspended: boolean }>>;
  /** Gives the tenant's first key, which has the owner role. `redis` is the URL of a Redis of its own. */
  create(name: string, options?: { redis?: string }): Promise<{ name: string; key: string }>;
  get(name: string): Promise<TenantSettings>;
  change(name: string, change: TenantChange): Promise<TenantSettings>;
  /** `erased` is false if some of its data could not be reached. The servers then keep trying. */
  delete(name: string): Promise<{ erased: boolean }>;
}

export const operatorClient = (http: Http): OperatorClient => ({
  list: (query) => http.json('GET', TENANTS, { query }),
  create: (name, options) => http.json('POST', TENANTS, { json: { name, redis: options?.redis } }),
  get: async (name) => http.json('GET', path(TENANTS, name)),
  change: async (name, json) => http.json('PATCH', path(TENANTS, name), { json }),
  delete: async (name) => http.json('DELETE', path(TENANTS, name), { waitMs: Number.POSITIVE_INFINITY }),
});
