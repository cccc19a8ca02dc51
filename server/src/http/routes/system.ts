import { MillraceError, type NodeType } from '@millrace/engine';
import { z } from 'zod';
import { jsonSchemaOf } from '../openapi.ts';
import { type Route, route } from '../route.ts';
import { nodeTypeSummary, pageOf } from '../schemas/responses.ts';

const probe = { method: 'get', needs: 'nothing', answer: z.object({ status: z.literal('ok') }) } as const;

const summaryOf = ({ type, title, summary, sends, config, examples }: NodeType): z.infer<typeof nodeTypeSummary> => ({
  type,
  title: title ?? type,
  summary,
  sends,
  schema: jsonSchemaOf(config),
  examples: examples ?? [],
});

export const systemRoutes: readonly Route[] = [
  route({ ...probe, id: 'getHealth', path: '/healthz', summary: 'Whether the process answers.' }, () => ({
    status: 'ok' as const,
  })),
  route({ ...probe, id: 'getReadiness', path: '/readyz', summary: 'Whether the server can work.' }, async (call) => {
    if (await call.services.engine.ready()) return { status: 'ok' as const };
    throw new MillraceError('NOT_READY', 'The server cannot reach Redis, or is stopping.', {
      kind: 'unavailable',
      fix: 'Try again shortly. If it lasts, check Redis.',
    });
  }),
  route(
    {
      id: 'listNodeTypes',
      method: 'get',
      path: '/v1/node-types',
      summary: 'List the node types, each with the JSON Schema of its own fields.',
      needs: 'key',
      answer: pageOf(nodeTypeSummary),
    },
    ({ services }) => ({ items: [...services.nodeTypes.values()].map(summaryOf), next: null }),
  ),
];
