// `npm run bench:fairness`: one tenant's latency through a function, while a second floods and a third spins.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { createClient, type NetworkFile } from '../../client/src/index.ts';
import { spawnServer } from '../support/server.ts';

const MOST_P99_MS = 250;
const [ALONE_MS, CROWDED_MS] = [5000, 30_000];
const PROBE_EVERY_MS = 40;
const [FLOODERS, BATCH, LANES, SPINNERS] = [8, 1000, 16, 8];
const TRANSFORM = 'export default (message) => ({ ...message.json(), seen: true })';

const line = (code: string, edge: object = {}): NetworkFile => ({
  nodes: { intake: { type: 'external' }, step: { type: 'processor', code }, out: { type: 'external' } },
  edges: [
    { from: 'intake', to: 'step', ...edge },
    { from: 'step', to: 'out', ...edge },
  ],
});

const networkAt = (url: string, key: string, tenant: string, name = 'main') =>
  createClient({ url, key }).tenant(tenant).network(name);

/** On a thread of its own, so that it does not delay the probes. Refusals are resent at once. */
async function flood({ url, key }: { url: string; key: string }): Promise<void> {
  const messages = Array.from({ length: BATCH }, (_, index) => ({
    body: JSON.stringify({ index, padding: 'x'.repeat(250) }),
    group: `g${index % LANES}`,
  }));
  const request = { method: 'POST', headers: { authorization: `Bearer ${key}` }, body: JSON.stringify({ messages }) };
  const out = networkAt(url, key, 'flood').node('out');
  const send = async () => {
    for (;;) await (await fetch(`${url}/v1/tenants/flood/networks/main/nodes/intake/batches`, request)).text();
  };
  const drain = async () => {
    for (let ack: string | undefined; ; )
      ack = (await out.receive({ max: 1000, waitMs: 1000, ack })).receipt ?? undefined;
  };
  parentPort?.postMessage('started');
  await Promise.all([...Array.from({ length: FLOODERS }, send), drain(), drain()]);
}

/** Sends on a fixed schedule, however slow the answers are, and times each message from when it was due. */
async function probe(network: ReturnType<typeof networkAt>, forMs: number, label: string): Promise<number> {
  const count = forMs / PROBE_EVERY_MS;
  const start = performance.now();
  const intake = network.node('intake');
  const sends = Array.from({ length: count }, async (_, index) => {
    await sleep(index * PROBE_EVERY_MS);
    await intake.send(JSON.stringify({ due: start + index * PROBE_EVERY_MS }));
  });
  const times: number[] = [];
  let ack: string | undefined;
  while (times.length < count) {
    const { receipt, messages } = await network.node('out').receive({ waitMs: 30_000, ack });
    assert(receipt, 'Nothing arrived for 30 s.');
    times.push(...messages.map(({ body }) => performance.now() - JSON.parse(body).due));
    ack = receipt;
  }
  await Promise.all([...sends, network.node('out').ack({ receipt: ack })]);
  times.sort((a, b) => a - b);
  const at = (share: number) => Math.round(times[Math.ceil(count * share) - 1]);
  console.log(`${label}: ${count} messages, median ${at(0.5)} ms, p99 ${at(0.99)} ms, slowest ${at(1)} ms`);
  return at(0.99);
}

async function measure(): Promise<void> {
  const server = await spawnServer();
  let flooder: Worker | undefined;
  try {
    const open = async (tenant: string) => {
      const { key } = await createClient({ url: server.url, key: server.adminKey }).tenants.create(tenant);
      return { key, network: (name?: string) => networkAt(server.url, key, tenant, name) };
    };
    const [quiet, flooding, spinning] = [await open('quiet'), await open('flood'), await open('spin')];
    await quiet.network().deploy(line(TRANSFORM));
    await flooding.network().deploy(line(TRANSFORM, { lanes: LANES }));
    const spinners = Array.from({ length: SPINNERS }, (_, index) => spinning.network(`n${index}`));
    for (const each of spinners)
      await each.deploy(line('export default () => { for (;;); }', { retry: { attempts: 1 } }));
    await probe(quiet.network(), ALONE_MS, 'Alone');

    flooder = new Worker(new URL(import.meta.url), { workerData: { url: server.url, key: flooding.key } });
    await once(flooder, 'message');
    await Promise.all(spinners.map((each) => each.node('intake').sendBatch(Array(20).fill({ body: 'spin' }))));
    const p99 = await probe(quiet.network(), CROWDED_MS, 'Beside the flood and the spin');

    const flooded = (await flooding.network().status()).nodes;
    const spun = await Promise.all(spinners.map(async (each) => (await each.status()).nodes.step.failed));
    console.log(`The flood sent ${flooded.intake.sent} messages, of which ${flooded.step.received} were processed.`);
    console.log(`The spin ran ${spun.reduce((sum, count) => sum + count)} messages to their time-out.`);
    assert(flooded.step.received > 0 && spun.some(Boolean), 'The neighbours did not run.');
    assert(p99 < MOST_P99_MS, `The p99 is over ${MOST_P99_MS} ms.`);
  } finally {
    await flooder?.terminate();
    await server.stop();
  }
}

await (isMainThread ? measure() : flood(workerData));
