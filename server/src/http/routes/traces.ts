import { z } from 'zod';
import { EDGE, type Route, route, TENANT } from '../route.ts';
import { pageOf } from '../schemas/responses.ts';
import { hopReplay, keptMessage, rangeReplay, trace, traceMatch, traceQuery } from '../schemas/traces.ts';

const TRACE = `${TENANT}/traces/:trackingId` as const;

export const traceRoutes: readonly Route[] = [
  route(
    {
      id: 'searchTraces',
      method: 'get',
      path: `${TENANT}/traces`,
      summary: 'Find messages by idempotency key, or by an attribute. A page may be empty and still have a next.',
      needs: 'read',
      query: traceQuery,
      answer: pageOf(traceMatch),
    },
    ({ services, tenant, query }) => services.engine.tenant(tenant).traces.search(query),
  ),
  route(
    {
      id: 'getTrace',
      method: 'get',
      path: TRACE,
      summary: "Read a message's hops, and where it waits now. 410 once they have expired.",
      needs: 'read',
      answer: trace,
    },
    ({ services, tenant, params }) => services.engine.tenant(tenant).traces.get(params.trackingId),
  ),
  route(
    {
      id: 'getKeptMessage',
      method: 'get',
      path: `${TRACE}/hops/:hop`,
      summary: 'Read the message as a hop sent it, in a network that keeps bodies.',
      needs: 'read',
      answer: keptMessage,
    },
    ({ services, tenant, params }) => services.engine.tenant(tenant).traces.message(params.trackingId, params.hop),
  ),
  route(
    {
      id: 'replayHop',
      method: 'post',
      path: `${TRACE}/replay`,
      summary: 'Send the message again as a hop sent it.',
      needs: 'operate',
      body: hopReplay,
      answer: z.object({ replayed: z.int() }),
    },
    ({ services, tenant, params, body }) => services.engine.tenant(tenant).traces.replay(params.trackingId, body),
  ),
  route(
    {
      id: 'replayEdge',
      method: 'post',
      path: `${EDGE}/replay`,
      summary: 'Send again the kept messages that entered an edge in a range of time, a part to each request.',
      needs: 'operate',
      body: rangeReplay,
      answer: z.object({ replayed: z.int(), next: z.string().nullable() }),
    },
    ({ edge, body }) => edge.replay(body),
  ),
];
