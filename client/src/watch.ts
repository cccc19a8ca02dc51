import type {
  Budget,
  BudgetLimits,
  BudgetList,
  BudgetStatus,
  DeliveryAttempt,
  Evaluation,
  Observation,
  Page,
  PageRequest,
  Subscription,
  SubscriptionInput,
} from '@millrace/engine/wire';
import { type Http, path } from './http.ts';

export interface SloClient {
  /** With no `budgets`, against those that `budgets()` lists. */
  evaluate(observations: readonly Observation[], budgets?: readonly Budget[]): Promise<Evaluation>;
  budgets(): Promise<BudgetList>;
  putBudget(profile: string, limits: BudgetLimits): Promise<Budget>;
  deleteBudget(profile: string): Promise<void>;
  /** Of each network that names a budget. A page may be empty before the last. */
  status(page?: PageRequest): Promise<Page<BudgetStatus>>;
}

/** Outbound webhooks. Nothing reads a secret back. */
export interface SubscriptionClient {
  create(subscription: SubscriptionInput): Promise<{ id: string }>;
  list(page?: PageRequest): Promise<Page<Subscription>>;
  delete(id: string): Promise<void>;
  /** Newest first. */
  deliveries(id: string, page?: PageRequest): Promise<Page<DeliveryAttempt>>;
  /** Tries the next delivery now, and queues again those that ran out of attempts. */
  retry(id: string): Promise<{ replayed: number }>;
}

export const sloClient = (http: Http, base: string): SloClient => ({
  evaluate: (observations, budgets) => http.json('POST', `${base}/evaluate`, { json: { observations, budgets } }),
  budgets: () => http.json('GET', `${base}/budgets`),
  putBudget: async (profile, json) => http.json('PUT', path(base, 'budgets', profile), { json }),
  deleteBudget: async (profile) => http.json('DELETE', path(base, 'budgets', profile)),
  status: (query) => http.json('GET', `${base}/status`, { query }),
});

export const subscriptionClient = (http: Http, base: string): SubscriptionClient => ({
  create: (json) => http.json('POST', base, { json }),
  list: (query) => http.json('GET', base, { query }),
  delete: async (id) => http.json('DELETE', path(base, id)),
  deliveries: async (id, query) => http.json('GET', path(base, id, 'deliveries'), { query }),
  retry: async (id) => http.json('POST', path(base, id, 'retry')),
});
