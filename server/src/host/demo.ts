import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Engine, loadNetwork, MillraceError, type Sandbox, type Tenant } from '@millrace/engine';
import { nodeTypes } from '@millrace/nodes';
import type { Principal, Tenants } from '@millrace/tenants';
import demoNetwork from '../../../examples/demo.yaml?raw';
import { signInPath } from '../http/editor.ts';

interface DemoParts {
  data: string;
  engine: Engine;
  tenants: Tenants;
  sandbox: Sandbox;
}

/** An earlier start, or another server, made the same thing first. */
function unlessAlreadyThere(error: unknown): void {
  if (!(error instanceof MillraceError && ['conflict', 'stale'].includes(error.kind))) throw error;
}

/** Kept in the data folder, so that restarts neither pile up keys nor break the commands printed before. */
async function demoKey(path: string, tenants: Tenants, tenant: Tenant): Promise<string> {
  const kept = (await readFile(path, 'utf8').catch(() => '')).trim();
  const principal = await tenants.authenticate(kept);
  if (principal?.kind === 'key' && principal.tenant.id === tenant.id) return kept;
  const { key } = await tenants.keys.create(tenant, { role: 'owner' });
  await writeFile(path, `${key}\n`, { mode: 0o600 });
  return key;
}

/** Makes the tenant `demo` and its network, unless they exist: a user's edits stay. */
export async function prepareDemo({
  data,
  engine,
  tenants,
  sandbox,
}: DemoParts): Promise<{ key: string; signInPath: string }> {
  await tenants.create('demo').catch(unlessAlreadyThere);
  const tenant = (await tenants.byName('demo')) as Tenant;
  const file = await loadNetwork(demoNetwork, { nodeTypes, sandbox });
  await engine.tenant(tenant).network('orders').deploy(file, { ifVersion: 0 }).catch(unlessAlreadyThere);
  const key = await demoKey(join(data, 'demo.key'), tenants, tenant);
  const owner = (await tenants.authenticate(key)) as Principal;
  const { token } = await tenants.sessions.createLink(owner, { tenant: 'demo', network: 'orders' });
  return { key, signInPath: signInPath(token) };
}
