import { isName, MillraceError, NAME_RULE, quoted } from '@millrace/engine';
import { hubFields } from '@millrace/telemetry';
import { budget, budgetLimits, evaluate, evaluationRequest, observation } from '@millrace/telemetry/slo';
import { z } from 'zod';
import { everyNetwork } from '../budgets.ts';
import { HUB, NETWORK, type Route, route } from '../route.ts';
import { digits, pageQuery } from '../schemas/requests.ts';
import { pageOf } from '../schemas/responses.ts';

const BUDGET = { path: `${HUB}/slo/budgets/:profile`, needs: 'operate' } as const;

const result = z.object({ profile: z.string(), passed: z.boolean(), reason: z.string() });

const status = result.extend({
  network: z.string(),
  environment: z.string().optional(),
  since: z.int().nullable().describe('When `passed` last changed, in epoch milliseconds.'),
  observation: observation.nullable(),
});

const metricsQuery = pageQuery.extend({
  resolution: z.enum(['sample', '5m', '1h']).optional().describe('Default: sample.'),
  from: digits(hubFields.timestamp).optional(),
  to: digits(hubFields.timestamp).optional(),
  order: z.enum(['oldest', 'newest']).optional(),
});

const networkMetrics = z.object({
  timestamp: hubFields.timestamp,
  durationMs: z.int(),
  processed: z.int().describe('The messages that crossed its busiest edge.'),
  rate: z.number().describe('The same, for each second.'),
  retries: z.int(),
  lagMs: z.int(),
  backlog: z.int(),
  latencyMs: z.number().nullable().describe('The mean time to cross its slowest edge.'),
  recoveryMs: z.int(),
});

export const sloRoutes: readonly Route[] = [
  route(
    {
      id: 'evaluateBudgets',
      audit: false,
      method: 'post',
      path: `${HUB}/slo/evaluate`,
      summary: 'Judge observations against budgets. It stores nothing.',
      needs: 'read',
      body: evaluationRequest,
      answer: z.object({ results: z.array(result), failures: z.int() }),
    },
    async ({ services, tenant, body }) =>
      evaluate(body.observations, body.budgets ?? (await services.hub.tenant(tenant).networks.budgets.list()).items),
  ),
  route(
    {
      id: 'listBudgets',
      method: 'get',
      path: `${HUB}/slo/budgets`,
      summary: 'List the budgets that a network can name.',
      needs: 'read',
      answer: z.object({
        items: z.array(budget.extend({ builtIn: z.boolean() })),
        next: z.null(),
        defaultsVersion: z.int(),
      }),
    },
    ({ services, tenant }) => services.hub.tenant(tenant).networks.budgets.list(),
  ),
  route(
    {
      ...BUDGET,
      id: 'putBudget',
      method: 'put',
      summary: 'Create or replace a budget. Networks are held to it from their next sample.',
      body: budgetLimits,
      statuses: [200, 201],
      answer: budget,
    },
    async ({ services, tenant, params: { profile }, body, response }) => {
      if (!isName(profile)) {
        throw new MillraceError('INVALID_NAME', `${quoted(profile)} cannot be a budget's name.`, { fix: NAME_RULE });
      }
      if (await services.hub.tenant(tenant).networks.budgets.put({ profile, ...body })) response.status(201);
      return { profile, ...body };
    },
  ),
  route(
    { ...BUDGET, id: 'deleteBudget', method: 'delete', summary: 'Delete a budget.', statuses: [204] },
    async ({ services, tenant, params: { profile } }) => {
      const networks = (await everyNetwork(services.engine.tenant(tenant))).filter(({ slo }) => slo === profile);
      const names = networks.map(({ name }) => name);
      await services.hub.tenant(tenant).networks.budgets.remove(profile, names);
    },
  ),
  route(
    {
      id: 'listBudgetStatuses',
      method: 'get',
      path: `${HUB}/slo/status`,
      summary: 'How each network that names a budget stands. A page may be short, or empty, before the last.',
      needs: 'read',
      query: pageQuery,
      answer: pageOf(status),
    },
    async ({ services, tenant, query }) => {
      const { items, next } = await services.engine.tenant(tenant).networks(query);
      return { items: await services.hub.tenant(tenant).networks.statuses(items), next };
    },
  ),
  route(
    {
      id: 'listNetworkMetrics',
      method: 'get',
      path: `${NETWORK}/metrics`,
      summary: "A network's rate, lag, latency and retries over time. Idle times have no points.",
      needs: 'read',
      query: metricsQuery,
      answer: pageOf(networkMetrics),
    },
    async ({ services, tenant, network, params, query }) => {
      await network.read();
      return services.hub.tenant(tenant).networks.history(params.network, query);
    },
  ),
];
