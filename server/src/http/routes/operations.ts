import { z } from 'zod';
import { EDGE, NETWORK, NODE, type Route, route, whileConnected } from '../route.ts';
import { pageQuery, tailQuery } from '../schemas/requests.ts';
import { accepted, logEntry, networkStatus, pageOf, receivedMessage, tail } from '../schemas/responses.ts';

const look = { method: 'get', needs: 'read' } as const;
const act = { method: 'post', needs: 'operate' } as const;

export const operationRoutes: readonly Route[] = [
  route(
    {
      ...look,
      id: 'getStatus',
      path: `${NETWORK}/status`,
      summary: 'The state and counters of every node and edge.',
      answer: networkStatus,
    },
    ({ network }) => network.status(),
  ),
  route({ ...act, id: 'pauseNetwork', path: `${NETWORK}/pause`, summary: 'Pause a network.' }, ({ network }) =>
    network.pause(),
  ),
  route({ ...act, id: 'resumeNetwork', path: `${NETWORK}/resume`, summary: 'Resume a network.' }, ({ network }) =>
    network.resume(),
  ),
  route({ ...act, id: 'pauseNode', path: `${NODE}/pause`, summary: 'Pause a node.' }, ({ node }) => node.pause()),
  route({ ...act, id: 'resumeNode', path: `${NODE}/resume`, summary: 'Resume a node.' }, ({ node }) => node.resume()),
  route(
    { ...act, id: 'fireNode', path: `${NODE}/fire`, summary: 'Make a Timer tick now.', answer: accepted },
    ({ node }) => node.fire(),
  ),
  route(
    {
      ...look,
      id: 'listLogs',
      path: `${NODE}/logs`,
      summary: "List a node's log, newest first.",
      query: pageQuery,
      answer: pageOf(logEntry),
    },
    ({ node, query }) => node.logs(query),
  ),
  route({ ...act, id: 'pauseEdge', path: `${EDGE}/pause`, summary: 'Pause an edge.' }, ({ edge }) => edge.pause()),
  route(
    { ...act, id: 'resumeEdge', path: `${EDGE}/resume`, summary: 'Resume an edge, or retry a halted one at once.' },
    ({ edge }) => edge.resume(),
  ),
  route(
    {
      ...act,
      id: 'skipMessage',
      path: `${EDGE}/skip`,
      summary: 'Move the message at the head of an edge to the dead letters.',
      answer: z.object({ skipped: z.int() }),
    },
    ({ edge }) => edge.skip(),
  ),
  route(
    {
      ...act,
      id: 'purgeEdge',
      path: `${EDGE}/purge`,
      summary: "Drop an edge's backlog.",
      answer: z.object({ purged: z.int() }),
    },
    ({ edge }) => edge.purge(),
  ),
  route(
    {
      ...look,
      id: 'peekEdge',
      path: `${EDGE}/messages`,
      summary: "List an edge's backlog without taking it.",
      query: pageQuery,
      answer: pageOf(receivedMessage),
    },
    ({ edge, query }) => edge.peek(query),
  ),
  route(
    {
      ...look,
      id: 'tailEdge',
      path: `${EDGE}/tail`,
      summary: 'Watch the messages that enter an edge.',
      query: tailQuery,
      answer: tail,
    },
    ({ edge, query, response }) => edge.tail(query, whileConnected(response)),
  ),
];
