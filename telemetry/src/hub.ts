import type { RunAction, Store, Telemetry, Tenant, Transition } from '@millrace/engine';
import { actedOn, checkedMove } from './runs/run.ts';
import { TenantHub } from './tenant-hub.ts';

interface Stores {
  storeOf(tenant: Tenant): Store;
}

/** Every tenant's hub. It holds nothing itself, so any server can take any request. */
export class Hub {
  readonly #stores: Stores;

  constructor(stores: Stores) {
    this.#stores = stores;
  }

  tenant(tenant: Tenant): TenantHub {
    return new TenantHub(this.#stores.storeOf(tenant));
  }

  /** An outside run only changes state. Its owner hears of that, and does the work. */
  async act(tenant: Tenant, id: string, action: RunAction): Promise<Transition> {
    const hub = this.tenant(tenant);
    const run = await hub.runs.get(id);
    return hub.runs.change(run.key, (current) => actedOn(current, action));
  }
}

/** The engine's way to the hub. */
export const telemetry: Telemetry = {
  report: (store, records) => new TenantHub(store).report(records),
  sampled: (store, sample) => new TenantHub(store).networks.take(sample),
  runs: {
    idOf: (store, key) => new TenantHub(store).runs.idOf(key),
    next: checkedMove,
    mirror: (store, copy) => new TenantHub(store).runs.mirror(copy),
  },
};
