/** What a tenant may use. Sizes are in bytes. */
export interface Quota {
  readonly queuedBytes: number;
  readonly bulkBytes: number;
  readonly tableBytes: number;
  /** Past it, the oldest telemetry is dropped. */
  readonly telemetryBytes: number;
  /** In all of its networks together. */
  readonly nodes: number;
  /** On each server. 0 is no limit. */
  readonly requestsPerSecond: number;
  /** For each function. */
  readonly sandboxBytes: number;
}

/** Addresses and CIDR ranges. The narrowest range that holds an address decides, and `deny` wins a tie. */
export interface EgressRules {
  readonly allow: readonly string[];
  readonly deny: readonly string[];
}

/** What the operator lets a tenant use of the server's machine and of its secret stores. */
export interface TenantGrants {
  readonly folders: readonly string[];
  readonly ports: readonly number[];
  readonly env: readonly string[];
  readonly vaultPaths: readonly string[];
  readonly awsSecrets: readonly string[];
}

/** What only the operator can change about a tenant. */
export interface TenantSettings {
  readonly name: string;
  readonly createdAt: string;
  readonly suspended: boolean;
  readonly quota: Quota;
  /** Null where `--allow-egress` applies. */
  readonly egress: EgressRules | null;
  readonly grants: TenantGrants;
  /** Where its own Redis is, without the password. Null where it shares the server's. */
  readonly redis: string | null;
}

/** What is left out stays as it is. A list replaces the one before it, and null brings a default back. */
export interface TenantChange {
  readonly suspended?: boolean;
  readonly quota?: { readonly [Name in keyof Quota]?: number | null };
  readonly egress?: Partial<EgressRules> | null;
  readonly grants?: Partial<TenantGrants>;
}

/** How much of each stored quota is taken. */
export type Used = Pick<Quota, 'queuedBytes' | 'bulkBytes' | 'tableBytes' | 'telemetryBytes' | 'nodes'>;

export interface Usage {
  readonly used: Used;
  readonly quota: Quota;
  readonly suspended: boolean;
}
