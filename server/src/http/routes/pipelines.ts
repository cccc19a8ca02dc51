import { MillraceError, quoted } from '@millrace/engine';
import { HUB, NODE, type Route, route } from '../route.ts';
import { transition } from '../schemas/hub.ts';
import { backfill, backfillRequest, pipelineRun, pipelineRunQuery } from '../schemas/pipelines.ts';
import { pageOf } from '../schemas/responses.ts';

const RUN = `${HUB}/runs/:id` as const;
const order = { method: 'post', needs: 'operate', statuses: [202] } as const;

function found<Value>(id: string, value: Value | undefined): Value {
  if (value !== undefined) return value;
  throw new MillraceError('PIPELINE_RUN_NOT_FOUND', `No pipeline node has a run ${quoted(id)}.`, {
    kind: 'not-found',
    fix: "List the node's runs. One that was reported from outside has no steps here.",
  });
}

export const pipelineRoutes: readonly Route[] = [
  route(
    {
      id: 'listPipelineRuns',
      method: 'get',
      path: `${NODE}/runs`,
      summary: "List a pipeline's runs with their steps, newest first.",
      needs: 'read',
      query: pipelineRunQuery,
      answer: pageOf(pipelineRun),
    },
    ({ node, query }) => node.runs(query),
  ),
  route(
    {
      ...order,
      id: 'backfill',
      path: `${NODE}/backfill`,
      summary: 'Start a run of a pipeline for each partition in a range.',
      body: backfillRequest,
      answer: backfill,
    },
    ({ node, body }) => node.backfill(body),
  ),
  route(
    {
      id: 'getRunSteps',
      method: 'get',
      path: `${RUN}/steps`,
      summary: "Read a pipeline's run, with the timings, counts and logs of its steps.",
      needs: 'read',
      answer: pipelineRun,
    },
    async ({ services, tenant, params: { id } }) => found(id, await services.engine.tenant(tenant).run(id).read()),
  ),
  route(
    { ...order, id: 'pauseRun', path: `${RUN}/pause`, summary: "Pause a pipeline's run.", answer: transition },
    async ({ services, tenant, params: { id } }) =>
      found(id, await services.engine.tenant(tenant).run(id).act('pause')),
  ),
  route(
    {
      ...order,
      id: 'resumeUnchangedRun',
      path: `${RUN}/resume-unchanged`,
      summary: 'Resume a run whose pipeline has changed, keeping the checkpoints that the change does not touch.',
      answer: transition,
    },
    async ({ services, tenant, params: { id } }) =>
      found(id, await services.engine.tenant(tenant).run(id).act('resume-unchanged')),
  ),
];
