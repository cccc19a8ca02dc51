import type { Redis } from 'ioredis';
import { BulkFiles } from './bulk/files.ts';
import { Uploads } from './bulk/uploads.ts';
import { Doors } from './external/doors.ts';
import type { NodeTypes, Sandbox } from './model/node-type.ts';
import { Deployments } from './networks/deployments.ts';
import type { BlobStore, Logger, Tenant } from './ports.ts';
import type { Dispatcher } from './runtime/dispatcher.ts';
import { Instances } from './runtime/instances.ts';
import { Listeners } from './runtime/listeners.ts';
import { Secrets } from './runtime/secrets.ts';
import type { Signals } from './runtime/signals.ts';
import { commit, type Outcome, type Plan } from './store/commit.ts';
import { Store } from './store/store.ts';

/** What every tenant in a process shares. */
export interface Services {
  readonly redis: Redis;
  readonly nodeTypes: NodeTypes;
  readonly blobs: BlobStore;
  readonly sandbox: Sandbox;
  readonly log: Logger;
  readonly dispatcher: Dispatcher;
  readonly signals: Signals;
  /** The tenant named `receiver`, if `sender` may send to it. */
  linked(sender: Tenant, receiver: string): Promise<Scope | undefined>;
}

/** One tenant in one process. It holds only what can be made again from Redis. */
export class Scope {
  readonly services: Services;
  readonly store: Store;
  readonly files: BulkFiles;
  readonly deployments: Deployments;
  readonly instances: Instances;
  readonly doors: Doors;
  readonly listeners: Listeners;
  readonly secrets: Secrets;

  constructor(services: Services, tenant: Tenant) {
    this.services = services;
    this.store = new Store(services.redis, tenant);
    this.files = new BulkFiles(services.blobs, tenant);
    this.deployments = new Deployments(this.store, services.nodeTypes);
    this.instances = new Instances(this);
    this.listeners = new Listeners(this);
    this.secrets = new Secrets(this.store);
    this.doors = new Doors(this);
  }

  /** Commits, and starts on the lanes that the outputs wake without waiting to hear of them. */
  async commit(plan: Plan): Promise<Outcome> {
    const { dispatcher } = this.services;
    const outcome = await commit(this.store, { ...plan, adopt: dispatcher.adoptionTerms() });
    if (!outcome.refused) for (const offer of outcome.adopted) dispatcher.adopt(this, offer);
    return outcome;
  }

  async withUploads<Result>(work: (uploads: Uploads) => Promise<Result>): Promise<Result> {
    const uploads = new Uploads(this.store, this.files);
    try {
      return await work(uploads);
    } finally {
      uploads.close();
    }
  }
}
