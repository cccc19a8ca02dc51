import type { Page, PageRequest, SecretSummary } from '@millrace/engine/wire';
import { type Http, path } from './http.ts';

/** A tenant's stored secrets. Nothing reads a value back. */
export interface SecretClient {
  list(page?: PageRequest): Promise<Page<SecretSummary>>;
  /** Stores a secret, or replaces its value. Running nodes take it up without a deploy. */
  set(name: string, value: string): Promise<SecretSummary>;
  delete(name: string): Promise<void>;
}

export const secretClient = (http: Http, base: string): SecretClient => ({
  list: (query) => http.json('GET', `${base}/secrets`, { query }),
  set: async (name, value) => http.json('PUT', path(base, 'secrets', name), { json: { value } }),
  delete: async (name) => http.json('DELETE', path(base, 'secrets', name)),
});
