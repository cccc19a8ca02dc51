import type { Tenant } from '@millrace/engine';
import { Subscriptions, subscriptionEvents, subscriptionInput } from '@millrace/telemetry';
import { z } from 'zod';
import { HUB, type Route, route, type Services } from '../route.ts';
import { pageQuery } from '../schemas/requests.ts';
import { failure, pageOf } from '../schemas/responses.ts';

const ALL = { path: `${HUB}/subscriptions`, needs: 'operate' } as const;
const ONE = `${ALL.path}/:id` as const;

const subscription = z.object({
  id: z.string(),
  url: z.string(),
  events: subscriptionEvents,
  environment: z.string().optional(),
  createdAt: z.iso.datetime(),
  state: z.enum(['flowing', 'retrying', 'waiting']),
  error: failure.optional(),
  pending: z.int(),
  failed: z.int().describe('Events that ran out of attempts, and can be retried.'),
  dropped: z.int().describe('Events that found its queue full.'),
});

const of = ({ services, tenant }: { services: Services; tenant: Tenant }): Subscriptions =>
  new Subscriptions(services.engine.tenant(tenant));

export const subscriptionRoutes: readonly Route[] = [
  route(
    {
      ...ALL,
      id: 'createSubscription',
      method: 'post',
      summary: 'Have events posted to a URL, in order, signed as Standard Webhooks.',
      body: subscriptionInput,
      statuses: [201],
      answer: z.object({ id: z.string() }),
    },
    async (call) => {
      const id = await of(call).create(call.body, call.services);
      call.audit.add({ id });
      return { id };
    },
  ),
  route(
    {
      ...ALL,
      id: 'listSubscriptions',
      method: 'get',
      summary: 'List the subscriptions, oldest first. No route gives their secrets.',
      query: pageQuery,
      answer: pageOf(subscription),
    },
    (call) => of(call).list(call.query),
  ),
  route(
    {
      id: 'deleteSubscription',
      method: 'delete',
      path: ONE,
      summary: 'Delete a subscription, with what it has yet to deliver.',
      needs: 'operate',
      statuses: [204],
    },
    (call) => of(call).remove(call.params.id),
  ),
  route(
    {
      id: 'listDeliveries',
      method: 'get',
      path: `${ONE}/deliveries`,
      summary: "List a subscription's latest attempts, newest first.",
      needs: 'operate',
      query: pageQuery,
      answer: pageOf(z.object({ at: z.iso.datetime(), delivered: z.boolean(), detail: z.string() })),
    },
    (call) => of(call).deliveries(call.params.id, call.query),
  ),
  route(
    {
      id: 'retrySubscription',
      method: 'post',
      path: `${ONE}/retry`,
      summary: 'Try the next delivery now, and queue again those that ran out of attempts.',
      needs: 'operate',
      answer: z.object({ replayed: z.int() }),
    },
    (call) => of(call).retry(call.params.id),
  ),
];
