import type { Sandbox } from '../model/node-type.ts';
import type { Tenant } from '../ports.ts';

/** The sandbox as one tenant may use it: on its own share of the threads, and within its quota of memory. */
export function confined(sandbox: Sandbox, { name, quota }: Pick<Tenant, 'name' | 'quota'>): Sandbox {
  const owner = { tenant: name, memoryBytes: quota.sandboxBytes };
  return {
    check: (code) => sandbox.check(code, owner),
    load: (source) => sandbox.load({ ...source, ...owner }),
  };
}
