import { buffer } from 'node:stream/consumers';
import { type HookRequest, isName, LIMITS, noHook } from '@millrace/engine';
import type { Request } from 'express';
import { z } from 'zod';
import { streamBody } from '../body.ts';
import { charsetOf } from '../headers.ts';
import { type Route, route } from '../route.ts';
import { accepted } from '../schemas/responses.ts';

/** It has no prototype, since a tenant chooses the names that are looked up in it. */
const textsOf = (values: object, decode = (text: string): string => text): HookRequest['headers'] =>
  Object.setPrototypeOf(
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, decode(String(value))])),
    null,
  );

export const hookRequestOf = async (request: Request): Promise<HookRequest> => ({
  headers: textsOf(request.headers, (text) => Buffer.from(text, 'latin1').toString()),
  query: textsOf(request.query),
  charset: charsetOf(request),
  body: await buffer(streamBody(request, LIMITS.webhookBytes)),
});

export const webhookRoutes: readonly Route[] = [
  route(
    {
      id: 'deliverWebhook',
      method: 'post',
      // Apart from /v1/tenants, so that a proxy can open these paths alone to the world.
      path: '/v1/webhooks/:tenant/:network/:node',
      summary: "Deliver to a webhook node. It takes no key: the node checks the request's signature or token.",
      needs: 'nothing',
      audit: false,
      rawBody: { '*/*': z.string().meta({ format: 'binary' }) },
      statuses: [202],
      answer: accepted,
    },
    async ({ services: { tenants, engine, rateLimit }, params, request }) => {
      const tenant = isName(params.tenant) ? await tenants.byName(params.tenant) : undefined;
      if (!tenant) throw noHook();
      const api = engine.tenant(tenant);
      await api.turn();
      return api
        .network(params.network)
        .node(params.node)
        .hook({ read: () => hookRequestOf(request), admit: () => rateLimit.count(tenant) });
    },
  ),
];
