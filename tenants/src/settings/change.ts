import type { Quota, TenantChange, TenantGrants } from '@millrace/engine';
import type { TenantRecord } from '../store/records.ts';
import { DEFAULT_QUOTA } from './quota.ts';

const NO_GRANTS: TenantGrants = { folders: [], ports: [], env: [], vaultPaths: [], awsSecrets: [] };

export const quotaOf = (record: TenantRecord): Quota => ({ ...DEFAULT_QUOTA, ...record.quota });

export const grantsOf = (record: TenantRecord): TenantGrants => ({ ...NO_GRANTS, ...record.grants });

/** Only the quotas that the operator set are stored, so the others follow the defaults of a later version. */
export function changed(record: TenantRecord, { suspended, quota, egress, grants }: TenantChange): TenantRecord {
  const quotas = Object.entries({ ...record.quota, ...quota }).filter(([, limit]) => limit !== null);
  const rules = egress === undefined ? record.egress : egress && { allow: [], deny: [], ...record.egress, ...egress };
  return {
    ...record,
    suspended: suspended ?? record.suspended,
    quota: Object.fromEntries(quotas),
    egress: rules ?? undefined,
    grants: { ...record.grants, ...grants },
  };
}
