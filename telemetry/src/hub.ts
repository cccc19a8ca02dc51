import type { Run, RunAction, Store, Telemetry, Tenant, Transition } from '@millrace/engine';
import { actedOn } from './runs/run.ts';
import { TenantHub } from './tenant-hub.ts';

/** Carries out runs of Millrace's own. It may refuse an action, and records what it does through `hub.runs`. */
export type RunDriver = (hub: TenantHub, run: Run, action: RunAction) => Promise<Transition>;

interface Stores {
  storeOf(tenant: Tenant): Store;
}

/** Every tenant's hub. It holds nothing itself, so any server can take any request. */
export class Hub {
  readonly #stores: Stores;
  readonly #drivers: ReadonlyMap<string, RunDriver>;

  constructor(stores: Stores, drivers: ReadonlyMap<string, RunDriver> = new Map()) {
    this.#stores = stores;
    this.#drivers = drivers;
  }

  tenant(tenant: Tenant): TenantHub {
    return new TenantHub(this.#stores.storeOf(tenant));
  }

  /** An outside run only changes state. Its owner hears of that, and does the work. */
  async act(tenant: Tenant, id: string, action: RunAction): Promise<Transition> {
    const hub = this.tenant(tenant);
    const run = await hub.runs.get(id);
    const driver = run.driver && this.#drivers.get(run.driver);
    return driver ? driver(hub, run, action) : hub.runs.change(run.key, (current) => actedOn(current, action));
  }
}

/** The engine's way to the hub. */
export const telemetry: Telemetry = {
  report: (store, records) => new TenantHub(store).report(records),
  sampled: (store, sample) => new TenantHub(store).networks.take(sample),
};
