import { draftsOf, Sending } from '../external/sending.ts';
import { MillraceError, messageOf, Outage } from '../model/errors.ts';
import type { Listener, ListenerContext } from '../model/node-doors.ts';
import type { Failure, LogLevel } from '../model/wire.ts';
import type { Deployment, LiveNode } from '../networks/deployment.ts';
import type { Scope } from '../scope.ts';
import { listeningNetworks } from '../store/networks.ts';
import { failureOf } from './failures.ts';
import { setupOf } from './setup.ts';
import { logEntry } from './workbench.ts';

const RECHECK_MS = 5000;

interface Post {
  readonly key?: string;
  readonly listener?: Listener;
  /** Why it could not listen, as last written to its log. */
  readonly trouble?: string;
}

/** A tenant's nodes that listen on a port of this process. One that cannot is tried again, so it takes over a port. */
export class Listeners {
  readonly #scope: Scope;
  readonly #posts = new Map<string, Post>();
  #turn: Promise<void> = Promise.resolve();
  #recheck: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** Opens and closes ports until they are as deployed. If Redis is away, that is left for later. */
  sync(): Promise<void> {
    this.#turn = this.#turn.then(async () => {
      const failed = await this.#sync().then(() => false, Boolean);
      clearTimeout(this.#recheck);
      const again = !this.#closed && (failed || this.#posts.size > 0);
      if (again) this.#recheck = setTimeout(() => this.sync(), RECHECK_MS).unref();
    });
    return this.#turn;
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.sync();
  }

  async #sync(): Promise<void> {
    const { store, deployments } = this.#scope;
    const wanted = new Map<string, [Deployment, LiveNode]>();
    for (const name of this.#closed || !this.#scope.running ? [] : await listeningNetworks(store)) {
      const deployment = await deployments.find(name);
      if (!deployment) continue;
      for (const node of deployment.graph.nodes.values())
        if (node.nodeType.listen) wanted.set(node.uid, [deployment, node]);
    }
    for (const [uid, { listener }] of this.#posts) {
      if (wanted.has(uid)) continue;
      this.#posts.delete(uid);
      await listener?.close();
    }
    for (const [deployment, node] of wanted.values()) await this.#open(deployment, node);
  }

  async #open(deployment: Deployment, node: LiveNode): Promise<void> {
    const post = this.#posts.get(node.uid) ?? {};
    try {
      const setup = await setupOf(this.#scope, deployment.name, node);
      const key = `${node.name} ${deployment.recordOf(node).behaviour} ${setup.key}`;
      if (post.key === key) return;
      this.#posts.set(node.uid, {});
      await post.listener?.close();
      const listener = await node.nodeType.listen?.(setup.config, this.#contextOf(deployment.name, node.name));
      this.#posts.set(node.uid, { key, listener });
    } catch (error) {
      const trouble = messageOf(this.#scope.secrets.hideIn(error as Error));
      this.#posts.set(node.uid, { ...this.#posts.get(node.uid), trouble });
      // A port that is taken may be with another server, so only the node's own faults count as its errors.
      const own = error instanceof MillraceError && !(error instanceof Outage);
      const failure = own ? failureOf(error, Date.now()) : undefined;
      if (trouble !== post.trouble)
        await this.#log(deployment.name, node.name, own ? 'error' : 'warn', trouble, failure);
    }
  }

  #contextOf(network: string, node: string): ListenerContext {
    const scope = this.#scope;
    return {
      grants: scope.store.tenant.grants,
      send: (body, arrival) =>
        scope.withUploads(async (uploads) => {
          const drafts = await draftsOf([{ ...arrival, body }], uploads);
          await scope.doors.send(network, node, new Sending(drafts), 'listen');
        }),
      log: (level, text) => void this.#log(network, node, level, text).catch(() => {}),
    };
  }

  async #log(network: string, name: string, level: LogLevel, text: string, lastError?: Failure): Promise<void> {
    const log = [logEntry(this.#scope, level, text)];
    await this.#scope.deployments.use(network, async (deployment) => {
      const { uid: networkUid, guard } = deployment;
      await this.#scope.commit({ networkUid, guard, node: deployment.node(name).uid, log, lastError });
    });
  }
}
