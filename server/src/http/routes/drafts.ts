import { FILE_LIMITS, invalidNetwork, validateNetwork } from '@millrace/engine';
import { validationFor } from '../network-file.ts';
import { NETWORK, type Route, route, whileConnected } from '../route.ts';
import { trialRequest } from '../schemas/requests.ts';
import { pageOf, template, trial } from '../schemas/responses.ts';
import { connectionTest, connectionTestRequest, testReport, testRequest } from '../schemas/tests.ts';
import { readTemplates } from '../templates.ts';

export const draftRoutes: readonly Route[] = [
  route(
    {
      id: 'listTemplates',
      method: 'get',
      path: '/v1/templates',
      summary: 'List example networks to start from.',
      needs: 'key',
      answer: pageOf(template),
    },
    async () => ({ items: await readTemplates(), next: null }),
  ),
  route(
    {
      id: 'tryNode',
      audit: false,
      method: 'post',
      path: `${NETWORK}/try`,
      summary: 'Run one node of a draft on one message, and commit nothing.',
      needs: 'operate',
      body: trialRequest,
      maxBytes: 2 * FILE_LIMITS.bytes,
      answer: trial,
    },
    ({ network, body }) => network.try(body),
  ),
  route(
    {
      id: 'testConnection',
      method: 'post',
      path: `${NETWORK}/test-connection`,
      summary: 'Try the connection of one node of a draft, with real secrets, and change nothing.',
      needs: 'operate',
      body: connectionTestRequest,
      maxBytes: 2 * FILE_LIMITS.bytes,
      answer: connectionTest,
    },
    ({ network, body, audit }) => {
      audit.add({ node: body.node });
      return network.test(body);
    },
  ),
  route(
    {
      id: 'runTests',
      audit: false,
      method: 'post',
      path: `${NETWORK}/test`,
      summary: "Run a draft's tests. They reach nothing outside, and nothing that the tenant has stored.",
      needs: 'operate',
      body: testRequest,
      maxBytes: 2 * FILE_LIMITS.bytes,
      answer: testReport,
    },
    async ({ services, tenant, network, body, response }) => {
      const problems = await validateNetwork(body.file, await validationFor(services, tenant));
      if (problems.length > 0) throw invalidNetwork(problems);
      return network.runTests(body, whileConnected(response));
    },
  ),
];
