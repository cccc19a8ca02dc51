import { setTimeout as sleep } from 'node:timers/promises';
import type { TestRedis } from '../support/redis.ts';
import type { TestServer } from '../support/server.ts';
import type { Consumers } from './consumers.ts';
import type { Shape } from './network.ts';
import type { RedisProxy } from './proxy.ts';
import type { Random } from './random.ts';

export interface Stage {
  random: Random;
  servers: TestServer[];
  redis: TestRedis;
  proxy: RedisProxy;
  consumers: Consumers;
  shape: Shape;
  deploy(): Promise<unknown>;
  command(name: string, ...args: string[]): Promise<unknown>;
  /** Resolves partway through the messages that were released for this fault, so that it meets work in flight. */
  midstream(): Promise<void>;
}

/** Longer than a server's lease of 3 s and a consumer's of 2 s. */
const pastLeases = (random: Random) => random.between(3500, 5000);

// The kinds of commit, as they look on the way to Redis.
const isSend = (text: string) => text.includes('"admit":');
const isAck = (text: string) => text.includes('"receipt":"ack"');
const isHop = (text: string) => text.includes('"position":') && text.includes('"revision":');
/** Only the cursor and lease checks can refuse such a commit for being stale. */
const isHopWithoutTable = (text: string) => isHop(text) && !/"(reads|writes)":\[\{/.test(text);

/** Each one strikes, and resolves when what it broke has been started again. */
export const FAULTS = {
  async 'kill-server'({ random, servers, midstream }) {
    await midstream();
    await random.pick(servers).restart('SIGKILL');
  },
  async 'pause-server'({ random, servers, midstream }) {
    await midstream();
    const server = random.pick(servers);
    server.signal('SIGSTOP');
    await sleep(pastLeases(random));
    server.signal('SIGCONT');
  },
  async 'kill-redis'({ random, redis, midstream }) {
    await midstream();
    await redis.kill();
    await sleep(random.below(500));
    await redis.restart();
  },
  async 'cut-connections'({ proxy, midstream }) {
    await midstream();
    proxy.cutAll();
  },
  'lose-send-reply': ({ proxy }) => proxy.loseReply(isSend),
  'lose-hop-reply': ({ proxy }) => proxy.loseReply(isHop),
  'lose-ack-reply': ({ proxy }) => proxy.loseReply(isAck),
  'late-commit': ({ proxy }) => proxy.delay(isHopWithoutTable, 5500),
  async 'flush-scripts'({ command, midstream }) {
    await midstream();
    await command('SCRIPT', 'FLUSH');
  },
  async 'redeploy-code'({ shape, deploy, midstream }) {
    await midstream();
    shape.revision++;
    await deploy();
  },
  async 'redeploy-lanes'({ random, shape, deploy, midstream }) {
    await midstream();
    shape.lanes = random.pick([1, 2, 3, 5, 8].filter((lanes) => lanes !== shape.lanes));
    await deploy();
  },
  async 'kill-consumer'({ random, consumers }) {
    const consumer = await consumers.nextBusy();
    // Before, during or after its ack.
    await sleep(random.below(10));
    const holding = await consumers.kill(consumer);
    await sleep(random.below(3000));
    consumers.start(holding);
  },
  async 'pause-consumer'({ random, consumers }) {
    const { process } = await consumers.nextBusy();
    process.kill('SIGSTOP');
    await sleep(pastLeases(random));
    process.kill('SIGCONT');
  },
} satisfies Record<string, (stage: Stage) => Promise<void>>;

export type FaultName = keyof typeof FAULTS;

/** Shuffled rounds of every kind, so that even a short run has them all. */
export function schedule(random: Random, count: number): FaultName[] {
  const names: FaultName[] = [];
  while (names.length < count) names.push(...random.shuffle(Object.keys(FAULTS) as FaultName[]));
  return names.slice(0, count);
}
