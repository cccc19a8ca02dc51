import { setTimeout as sleep } from 'node:timers/promises';
import type { NetworkStatus } from '@millrace/engine';
import type { Response } from 'express';
import { z } from 'zod';
import { checkNotLapsed } from '../lapse.ts';
import { problemOf } from '../problem.ts';
import { NETWORK, type Route, route } from '../route.ts';

/** A status costs Redis and the reader in step with its size, so a large network's comes less often. */
const periodMs = ({ nodes, edges }: NetworkStatus): number =>
  Math.min(Math.max(Object.keys(nodes).length + edges.length, 500), 2000);

function emit(response: Response, name: string, data: object): void {
  response.write(`event: ${name}\ndata: ${JSON.stringify(data)}\n\n`);
}

export const eventRoutes: readonly Route[] = [
  route(
    {
      id: 'watchNetwork',
      method: 'get',
      path: `${NETWORK}/events`,
      summary: 'Server-sent events: `status` up to twice a second, and `problem` if the stream cannot go on.',
      needs: 'read',
      rawAnswer: { 'text/event-stream': z.string() },
    },
    async ({ services: { stopping, log }, network, request, response }) => {
      const first = await network.status();
      // The second header asks nginx and its like not to hold events back.
      response.writeHead(200, { 'Content-Type': 'text/event-stream', 'X-Accel-Buffering': 'no' });
      emit(response, 'status', first);
      try {
        while (request.method === 'GET') {
          await sleep(periodMs(first));
          if (response.destroyed || stopping.aborted) break;
          checkNotLapsed(response);
          // Each status replaces the last, so a slow reader loses nothing by missing some.
          if (!response.writableNeedDrain) emit(response, 'status', await network.status());
        }
      } catch (error) {
        emit(response, 'problem', problemOf(error, request, log));
      }
      response.end();
    },
  ),
];
