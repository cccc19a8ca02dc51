import {
  chooseFrom,
  invalidNetwork,
  type NetworkFile,
  type NetworkSummary,
  quoted,
  type Tenant,
  type TenantApi,
} from '@millrace/engine';
import type { Services } from './route.ts';

/** Only a server knows a tenant's budgets, so this is not part of validating a file. */
export async function checkBudget({ slo }: NetworkFile, { hub }: Services, tenant: Tenant): Promise<void> {
  if (slo === undefined) return;
  const profiles = (await hub.tenant(tenant).networks.budgets.list()).items.map(({ profile }) => profile);
  if (profiles.includes(slo)) return;
  const detail = `There is no budget called ${quoted(slo)}.`;
  throw invalidNetwork([{ path: 'slo', detail, fix: chooseFrom(slo, profiles) }]);
}

export async function everyNetwork(api: TenantApi): Promise<NetworkSummary[]> {
  const networks: NetworkSummary[] = [];
  for (let cursor: string | undefined; ; ) {
    const { items, next } = await api.networks({ cursor });
    networks.push(...items);
    if (next === null) return networks;
    cursor = next;
  }
}
