// One consumer, as a process that can be killed. Arguments: its target as JSON, and perhaps a receipt left unsettled.
import { hash } from 'node:crypto';
import { once } from 'node:events';
import type { Delivery, ReceivedMessage } from '@millrace/engine/wire';
import { caller } from './caller.ts';
import type { Arrival } from './checker.ts';
import { NETWORK } from './network.ts';

export type Report = { took: string; arrivals: Arrival[] } | { acked: boolean } | { surprise: string };

const LEASE_MS = 2000;
const OUT = `${NETWORK}/nodes/out`;

const [target = '', inherited] = process.argv.slice(2);
const report = (message: Report) => process.send?.(message);
const call = caller(JSON.parse(target), (surprise) => report({ surprise }));
process.once('disconnect', () => process.exit());

/** Undefined if its bulk file has gone, as it may once another consumer has settled the message. */
async function read({ id, source, body, bulk }: ReceivedMessage): Promise<Arrival | undefined> {
  const download = bulk && (await call('GET', bulk.url, { expected: [200, 404] }));
  if (download?.status === 404) return undefined;
  const { group, serial, part, ticket, filling } = JSON.parse(download?.text ?? body ?? '');
  return { id, branch: source, group, serial, part, ticket, digest: hash('md5', filling, 'base64') };
}

async function ack(receipt: string) {
  const { status } = await call('POST', `${OUT}/ack`, { body: { receipt }, expected: [200, 409] });
  report({ acked: status === 200 });
}

if (inherited) await ack(inherited);
for (;;) {
  const { text } = await call('POST', `${OUT}/receive`, { body: { max: 500, waitMs: 1000, leaseMs: LEASE_MS } });
  const { receipt, messages }: Delivery = JSON.parse(text);
  const arrivals = await Promise.all(messages.map(read));
  if (!receipt || !arrivals.every((arrival) => arrival !== undefined)) continue;
  report({ took: receipt, arrivals });
  await once(process, 'message');
  await ack(receipt);
}
