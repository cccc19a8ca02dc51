import type { Json } from '@millrace/engine';
import { z } from 'zod';
import { NODE, type Route, route } from '../route.ts';

const CURSOR_BYTES = 64 * 1024;

const path = `${NODE}/cursor` as const;
const cursor = z.custom<Json>().optional();

export const cursorRoutes: readonly Route[] = [
  route(
    {
      id: 'getCursor',
      method: 'get',
      path,
      summary: 'How far a poller has come.',
      needs: 'read',
      answer: z.object({ cursor: cursor.describe('Absent before the first poll.') }),
    },
    async ({ node }) => ({ cursor: await node.cursor() }),
  ),
  route(
    {
      id: 'resetCursor',
      method: 'post',
      path: `${path}/reset`,
      summary: 'Make a poller forget what it has sent, and start again.',
      needs: 'operate',
      body: z.strictObject({ cursor: cursor.describe('Where to start. Default: the beginning.') }),
      maxBytes: CURSOR_BYTES,
    },
    ({ node, body }) => node.resetCursor(body.cursor ?? undefined),
  ),
];
