import type { RunAction } from '@millrace/engine';
import { hubSchemas, recoveryOf, shownRun } from '@millrace/telemetry';
import { HUB, type Route, route } from '../route.ts';
import { onceHeaders, recovery, run, runQuery, transition } from '../schemas/hub.ts';
import { pageOf } from '../schemas/responses.ts';

const RUN = `${HUB}/runs/:id` as const;
const look = { method: 'get', needs: 'read' } as const;
const tell = { method: 'post', needs: 'operate', audit: false, headers: onceHeaders, answer: transition } as const;

const ACTIONS: readonly [RunAction, string][] = [
  ['resume', 'Ask for a failed or paused run to go on from its last checkpoint.'],
  ['restart', 'Ask for a failed run to start over, without its checkpoints.'],
  ['cancel', 'Cancel a run.'],
];

export const runRoutes: readonly Route[] = [
  route(
    {
      ...tell,
      id: 'transitionRun',
      path: `${HUB}/transitions`,
      summary: 'Move a run to another state. A key that was never seen is PENDING.',
      body: hubSchemas.transition,
    },
    ({ services, tenant, body, headers }) =>
      services.hub.tenant(tenant).runs.transition(body, headers['Idempotency-Key']),
  ),
  route(
    {
      ...tell,
      id: 'reportCheckpoint',
      path: `${HUB}/checkpoints`,
      summary: 'Say how far a run has come. Its state stays as it is.',
      body: hubSchemas.checkpoint,
    },
    ({ services, tenant, body, headers }) =>
      services.hub.tenant(tenant).runs.checkpoint(body, headers['Idempotency-Key']),
  ),
  route(
    {
      ...tell,
      id: 'reportFailure',
      path: `${HUB}/failures`,
      summary: 'Say where and why a run failed. Its state stays as it is.',
      body: hubSchemas.failure,
    },
    ({ services, tenant, body, headers }) => services.hub.tenant(tenant).runs.failure(body, headers['Idempotency-Key']),
  ),
  route(
    {
      ...look,
      id: 'listRuns',
      path: `${HUB}/runs`,
      summary: 'List runs, newest first.',
      query: runQuery,
      answer: pageOf(run),
    },
    ({ services, tenant, query }) => services.hub.tenant(tenant).runs.list(query),
  ),
  route(
    { ...look, id: 'getRun', path: RUN, summary: 'Read a run, with its history.', answer: run },
    async ({ services, tenant, params }) => shownRun(await services.hub.tenant(tenant).runs.get(params.id)),
  ),
  route(
    {
      ...look,
      id: 'getRunRecovery',
      path: `${RUN}/recovery`,
      summary: 'Where a run last stood, why it failed, and what can be done with it.',
      answer: recovery,
    },
    async ({ services, tenant, params }) => {
      const told = recoveryOf(await services.hub.tenant(tenant).runs.get(params.id));
      const own = await services.engine.tenant(tenant).run(params.id).read();
      return own
        ? { ...told, options: own.options.filter((option) => option !== 'pause'), changedSteps: own.changedSteps }
        : told;
    },
  ),
  ...ACTIONS.map(([action, summary]) =>
    route(
      {
        id: `${action}Run`,
        method: 'post',
        path: `${RUN}/${action}` as const,
        summary,
        needs: 'operate',
        statuses: [202],
        answer: transition,
      },
      async ({ services, tenant, params: { id } }) =>
        (await services.engine.tenant(tenant).run(id).act(action)) ?? services.hub.act(tenant, id, action),
    ),
  ),
];
