import { diffNetworks, invalidNetwork, MillraceError, quoted, validateNetwork } from '@millrace/engine';
import { z } from 'zod';
import { checkAuditListeners } from '../audit-listeners.ts';
import { checkBudget } from '../budgets.ts';
import { etagOf, requiredVersion } from '../headers.ts';
import { shownTo } from '../hide-secrets.ts';
import { NETWORK_CONTENT, sendNetwork, validationFor } from '../network-file.ts';
import { NETWORK, type Route, route } from '../route.ts';
import { conditionHeaders, diffQuery, discardQuery, pageQuery, rollbackRequest } from '../schemas/requests.ts';
import { change, deployed, pageOf, versionSummary } from '../schemas/responses.ts';

const look = { method: 'get', needs: 'read' } as const;

function versionIn(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new MillraceError('VERSION_NOT_FOUND', `There is no version ${quoted(text)}.`, {
    kind: 'not-found',
    fix: 'Versions are whole numbers, from 1.',
  });
}

export const versionRoutes: readonly Route[] = [
  route(
    {
      ...look,
      id: 'listVersions',
      path: `${NETWORK}/versions`,
      summary: "List a network's versions, newest first.",
      query: pageQuery,
      answer: pageOf(versionSummary),
    },
    ({ network, query }) => network.versions(query),
  ),
  route(
    {
      ...look,
      id: 'getVersion',
      path: `${NETWORK}/versions/:version`,
      summary: 'Read one version of a network.',
      rawAnswer: NETWORK_CONTENT,
    },
    async (call) => sendNetwork(call.response, shownTo(call, await call.network.read(versionIn(call.params.version)))),
  ),
  route(
    {
      ...look,
      id: 'diffVersions',
      path: `${NETWORK}/diff`,
      summary: 'List what differs between two versions.',
      query: diffQuery,
      answer: z.object({ changes: z.array(change) }),
    },
    async (call) => {
      const { network, query } = call;
      const after = shownTo(call, await network.read(query.to));
      const from = query.from ?? after.version - 1;
      const before = from === 0 ? { nodes: {} } : shownTo(call, await network.read(from)).file;
      return { changes: diffNetworks(before, after.file) };
    },
  ),
  route(
    {
      id: 'rollBack',
      method: 'post',
      path: `${NETWORK}/rollback`,
      summary: 'Deploy an earlier version again, as a new one.',
      needs: 'operate',
      query: discardQuery,
      headers: conditionHeaders,
      body: rollbackRequest,
      answer: deployed,
    },
    async ({ services, tenant, network, body, principal, query, request, response, audit }) => {
      const { file } = await network.read(body.version);
      checkAuditListeners(file, principal, tenant);
      // It was valid when it was deployed, but perhaps under another release, or with another library.
      const problems = await validateNetwork(file, await validationFor(services, tenant));
      if (problems.length > 0) throw invalidNetwork(problems);
      await checkBudget(file, services, tenant);
      const { version } = await network.deploy(file, { ...query, ifVersion: requiredVersion(request) ?? 'any' });
      audit.add({ version, restored: body.version });
      response.setHeader('ETag', etagOf(version));
      return { version };
    },
  ),
];
