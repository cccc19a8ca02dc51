import { LIMITS } from '@millrace/engine';
import { z } from 'zod';
import { NETWORK, type Route, route } from '../route.ts';
import { deadLetterChange, deadLetterChoice, pageQuery } from '../schemas/requests.ts';
import { deadLetter, pageOf } from '../schemas/responses.ts';

const ALL = `${NETWORK}/dead-letters` as const;
const ONE = `${ALL}/:id` as const;

export const deadLetterRoutes: readonly Route[] = [
  route(
    {
      id: 'listDeadLetters',
      method: 'get',
      path: ALL,
      summary: 'List dead letters, oldest first.',
      needs: 'read',
      query: pageQuery,
      answer: pageOf(deadLetter),
    },
    ({ network, query }) => network.deadLetters.list(query),
  ),
  route(
    {
      id: 'replayDeadLetters',
      method: 'post',
      path: `${ALL}/replay`,
      summary: 'Put dead letters back at the tail of their edge.',
      needs: 'operate',
      body: deadLetterChoice,
      answer: z.object({ replayed: z.int() }),
    },
    ({ network, body }) => network.deadLetters.replay(body.ids),
  ),
  route(
    {
      id: 'deleteDeadLetters',
      method: 'post',
      path: `${ALL}/delete`,
      summary: 'Delete dead letters.',
      needs: 'operate',
      body: deadLetterChoice,
      answer: z.object({ deleted: z.int() }),
    },
    ({ network, body }) => network.deadLetters.remove(body.ids),
  ),
  route(
    {
      id: 'getDeadLetter',
      method: 'get',
      path: ONE,
      summary: 'Read a dead letter.',
      needs: 'read',
      answer: deadLetter,
    },
    ({ network, params }) => network.deadLetters.get(params.id),
  ),
  route(
    {
      id: 'editDeadLetter',
      method: 'patch',
      path: ONE,
      summary: "Replace a dead letter's body, ready for a replay.",
      needs: 'operate',
      body: deadLetterChange,
      maxBytes: LIMITS.batchBytes,
      answer: deadLetter,
    },
    ({ network, params, body }) => network.deadLetters.edit(params.id, body),
  ),
  route(
    {
      id: 'deleteDeadLetter',
      method: 'delete',
      path: ONE,
      summary: 'Delete a dead letter.',
      needs: 'operate',
      statuses: [204],
    },
    async ({ network: { deadLetters }, params: { id } }) => {
      // `remove` passes over an unknown id, which here must be a 404.
      await deadLetters.get(id);
      await deadLetters.remove([id]);
    },
  ),
];
