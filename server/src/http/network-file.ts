import {
  FILE_LIMITS,
  formatNetworkFile,
  invalidNetwork,
  isName,
  loadNetwork,
  MillraceError,
  NAME_RULE,
  type NetworkFile,
  quoted,
  type Tenant,
  type ValidationContext,
} from '@millrace/engine';
import type { Request, Response } from 'express';
import { readText } from './body.ts';
import { checkBudget } from './budgets.ts';
import { etagOf } from './headers.ts';
import type { Content, Services } from './route.ts';
import { networkFile } from './schemas/responses.ts';

const JSON_TYPE = 'application/json';
const YAML_TYPE = 'application/yaml';

export const NETWORK_CONTENT: Content = { [JSON_TYPE]: networkFile, [YAML_TYPE]: networkFile };

/** The valid network in a request's body. JSON is YAML, so the Content-Type does not matter. */
export async function readNetwork(request: Request, services: Services, tenant: Tenant): Promise<NetworkFile> {
  const file = await loadNetwork(await readText(request, FILE_LIMITS.bytes), await validationFor(services, tenant));
  await checkBudget(file, services, tenant);
  return file;
}

/** With the library as it stands now, since another server may just have changed it. */
export async function validationFor(
  { nodeTypes, sandbox, tenants }: Services,
  tenant: Tenant,
): Promise<ValidationContext> {
  tenants.recheck(tenant.id);
  return { nodeTypes, sandbox, library: ((await tenants.byId(tenant.id)) ?? tenant).library };
}

/** A file sent to another network's path would replace that network, so the names must agree. */
export function checkName(name: string, file: NetworkFile): void {
  if (!isName(name)) {
    throw new MillraceError('INVALID_NAME', `${quoted(name)} cannot be a network's name.`, { fix: NAME_RULE });
  }
  if (file.name === undefined || file.name === name) return;
  const detail = `It is called ${quoted(file.name)}, but was sent to the path of ${quoted(name)}.`;
  throw invalidNetwork([{ path: 'name', detail, fix: 'Make the two agree, or leave the name out.' }]);
}

/** As JSON, unless the request prefers YAML. */
export function sendNetwork(response: Response, { version, file }: { version: number; file: NetworkFile }): void {
  const type = response.req.accepts([JSON_TYPE, YAML_TYPE]) || JSON_TYPE;
  response.set({ ETag: etagOf(version), Vary: 'Accept', 'Content-Type': `${type}; charset=utf-8` });
  response.send(type === YAML_TYPE ? formatNetworkFile(file) : JSON.stringify(file));
}
