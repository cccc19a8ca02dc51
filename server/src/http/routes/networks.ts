import { MillraceError } from '@millrace/engine';
import { z } from 'zod';
import { checkAuditListeners } from '../audit-listeners.ts';
import { etagOf, requiredVersion } from '../headers.ts';
import { shownTo } from '../hide-secrets.ts';
import { checkName, NETWORK_CONTENT, readNetwork, sendNetwork } from '../network-file.ts';
import { NETWORK, type Route, route, TENANT } from '../route.ts';
import { conditionHeaders, discardQuery, pageQuery } from '../schemas/requests.ts';
import { deployed, networkSummary, pageOf, problem } from '../schemas/responses.ts';

const write = { path: NETWORK, needs: 'operate', query: discardQuery, headers: conditionHeaders } as const;

export const networkRoutes: readonly Route[] = [
  route(
    {
      id: 'listNetworks',
      method: 'get',
      path: `${TENANT}/networks`,
      summary: 'List the networks, by name.',
      needs: 'read',
      query: pageQuery,
      answer: pageOf(networkSummary),
    },
    ({ services, tenant, query }) => services.engine.tenant(tenant).networks(query),
  ),
  route(
    {
      id: 'getNetwork',
      method: 'get',
      path: NETWORK,
      summary: 'Read a network. Its ETag is its version.',
      needs: 'read',
      rawAnswer: NETWORK_CONTENT,
    },
    async (call) => sendNetwork(call.response, shownTo(call, await call.network.read())),
  ),
  route(
    {
      ...write,
      id: 'deployNetwork',
      method: 'put',
      summary: 'Create or replace a network. It is live on return.',
      rawBody: NETWORK_CONTENT,
      statuses: [200, 201],
      answer: deployed,
    },
    async ({ services, tenant, network, params, principal, query, request, response, audit }) => {
      const file = await readNetwork(request, services, tenant);
      checkName(params.network, file);
      checkAuditListeners(file, principal, tenant);
      const { version, created } = await network.deploy(file, { ...query, ifVersion: requiredVersion(request) });
      audit.add({ version, discard: query.discard ? 'true' : undefined });
      response.status(created ? 201 : 200).setHeader('ETag', etagOf(version));
      return { version };
    },
  ),
  route(
    { ...write, id: 'deleteNetwork', method: 'delete', summary: 'Delete a network.', statuses: [204] },
    ({ network, query, request }) => network.remove({ ...query, ifVersion: requiredVersion(request) }),
  ),
  route(
    {
      id: 'validateNetwork',
      audit: false,
      method: 'post',
      path: `${TENANT}/validate`,
      summary: 'List the faults of a network, without deploying it.',
      needs: 'operate',
      rawBody: NETWORK_CONTENT,
      answer: z.object({ errors: z.array(problem).describe('Empty when it can be deployed.') }),
    },
    async ({ services, tenant, request }) => {
      try {
        await readNetwork(request, services, tenant);
        return { errors: [] };
      } catch (error) {
        if (error instanceof MillraceError && error.errors) return { errors: [...error.errors] };
        throw error;
      }
    },
  ),
];
