import { pipeline } from 'node:stream/promises';
import { type ByteRange, MillraceError } from '@millrace/engine';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { type Route, route, TENANT } from '../route.ts';

/** Several ranges, or a header that cannot be read, get the whole body, as RFC 9110 allows. */
function rangeOf(request: Request, response: Response, bytes: number): ByteRange | undefined {
  const ranges = request.range(bytes, { combine: true });
  if (ranges === -1) {
    response.setHeader('Content-Range', `bytes */${bytes}`);
    throw new MillraceError('RANGE_NOT_SATISFIABLE', `The range lies outside the body, which has ${bytes} bytes.`, {
      kind: 'bad-range',
      fix: `Ask for bytes between 0 and ${bytes - 1}.`,
    });
  }
  const only = typeof ranges === 'object' && ranges.type === 'bytes' && ranges.length === 1 ? ranges[0] : undefined;
  return only && { start: only.start, end: only.end + 1 };
}

function ignoreDeparture(error: NodeJS.ErrnoException): void {
  if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
}

export const bulkRoutes: readonly Route[] = [
  route(
    {
      id: 'getBulk',
      method: 'get',
      path: `${TENANT}/bulk/:id`,
      summary: 'Download a spilled body, or a range of it.',
      needs: 'bulk',
      headers: z.object({ Range: z.string().optional().describe('One range, such as `bytes=0-1023`.') }),
      statuses: [200, 206],
      rawAnswer: { 'text/plain': z.string() },
    },
    async ({ services, tenant, params, request, response }) => {
      const file = await services.engine.tenant(tenant).bulk(params.id);
      const range = rangeOf(request, response, file.bytes);
      response.writeHead(range ? 206 : 200, {
        'Content-Type': 'text/plain; charset=utf-8',
        'Content-Disposition': 'attachment',
        'Content-Length': range ? range.end - range.start : file.bytes,
        'Accept-Ranges': 'bytes',
        ...(range && { 'Content-Range': `bytes ${range.start}-${range.end - 1}/${file.bytes}` }),
      });
      if (request.method === 'HEAD') response.end();
      else await pipeline(file.read(range), response).catch(ignoreDeparture);
    },
  ),
];
