import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'undici';
import type { Contender, Running } from './contender.ts';
import { call } from './http.ts';
import { Ledger } from './ledger.ts';
import { makeOrder } from './orders.ts';
import { usageOf } from './usage.ts';

export interface Load {
  readonly name: string;
  /** In one round. */
  readonly messages: number;
  readonly perRequest: number;
  /** Each waits for an answer before it sends again. */
  readonly connections: number;
  /** Default: as many as it will take. */
  readonly perSecond?: number;
}

const percentile = (values: number[], share: number) =>
  Float64Array.from(values).sort()[Math.ceil(values.length * share) - 1] ?? Number.NaN;

/** Times from the first send to the last arrival. */
async function round(running: Running, ledger: Ledger, clients: Client[], load: Load, firstId: number) {
  const requests = Array.from({ length: load.messages / load.perRequest }, (_, index) => {
    const orders = Array.from({ length: load.perRequest }, (_, at) =>
      makeOrder(firstId + index * load.perRequest + at),
    );
    const dueMs = load.perSecond ? (index * load.perRequest * 1000) / load.perSecond : 0;
    return { orders, dueMs, request: running.requestFor(orders.map(({ body }) => body)) };
  }).values();
  const before = usageOf(running.pid);
  const began = performance.now();
  await Promise.all(
    clients.map(async (client, sender) => {
      for (const { orders, dueMs, request } of requests) {
        const early = began + dueMs - performance.now();
        if (early > 0) await sleep(early);
        // A paced send that had to wait for a connection counts from when it was due, so a stall is not hidden.
        const at = load.perSecond && early <= 0 ? began + dueMs : performance.now();
        for (const order of orders) ledger.sent(order, sender, at);
        await call(client, request);
      }
    }),
  );
  const latencies = await ledger.drained();
  const perSecond = (load.messages * 1000) / (performance.now() - began);
  const cpuMicroseconds = (usageOf(running.pid).cpuMicroseconds - before.cpuMicroseconds) / load.messages;
  return { perSecond, cpuMicroseconds, latencies };
}

/** Starts the contender afresh, warms it up, and gives the medians of `rounds`, with latencies over them all. */
export async function measure(contender: Contender, load: Load, rounds: number) {
  const ledger = new Ledger();
  const running = await contender.start(ledger);
  const clients = Array.from({ length: load.connections }, () => new Client(running.url));
  try {
    await round(running, ledger, clients, load, 0);
    const results: Awaited<ReturnType<typeof round>>[] = [];
    for (let count = 1; count <= rounds; count++) {
      results.push(await round(running, ledger, clients, load, count * load.messages));
    }
    await running.checkEmpty();
    // A repeat that came after the last round fails here.
    await ledger.drained();
    const median = (figure: 'perSecond' | 'cpuMicroseconds') =>
      percentile(
        results.map((result) => result[figure]),
        0.5,
      );
    const latencies = results.flatMap((result) => result.latencies);
    return {
      perSecond: median('perSecond'),
      p50: percentile(latencies, 0.5),
      p99: percentile(latencies, 0.99),
      cpuMicroseconds: median('cpuMicroseconds'),
      peakMegabytes: usageOf(running.pid).peakMegabytes,
    };
  } finally {
    await Promise.all(clients.map((client) => client.destroy()));
    await running.stop();
  }
}
