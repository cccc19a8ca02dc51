// `npm run bench:large`: a message of the largest size crosses three edges. Linux only; needs 6 GB in the temp folder.
import assert from 'node:assert/strict';
import { statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { createClient } from '../../client/src/index.ts';
import { LIMITS } from '../../engine/src/model/limits.ts';
import { declare, digestOf, peakResident, upload } from '../support/large-body.ts';
import { spawnServer } from '../support/server.ts';

const BYTES = LIMITS.messageBytes;
const MOST_RESIDENT = 400e6;
const NETWORK = `
nodes:
  intake: { type: external }
  pass: { type: processor, code: "export default (message) => message" }
  route: { type: router, code: "export default () => 1", routes: { "0x1": [out] } }
  out: { type: external }
edges: [{ from: intake, to: pass }, { from: pass, to: route }, { from: route, to: out }]
`;

async function timed<Result>(name: string, work: () => Promise<Result>) {
  const started = performance.now();
  const result = await work();
  console.log(`${name}: ${((performance.now() - started) / 1000).toFixed(3)} s`);
  return result;
}

const { bavail, bsize } = await statfs(tmpdir());
assert(bavail * bsize > 6e9, `${tmpdir()} needs 6 GB free. Set TMPDIR to a folder that has it.`);

const server = await spawnServer();
try {
  const client = createClient({ url: server.url, key: server.adminKey });
  const tenant = await client.tenants.create('bench');
  const network = client.tenant('bench').network('large');
  await network.deploy(NETWORK);
  const out = network.node('out');
  const door = `${server.url}/v1/tenants/bench/networks/large/nodes/intake/messages`;

  const refusal = await timed('Refusing one byte too many, unsent', () => declare(door, tenant.key, BYTES + 1));
  console.log(`Refused with ${refusal.status} ${refusal.code}`);
  assert.equal(refusal.status, 413);

  const sent = await timed(`Sending ${BYTES} bytes`, () => upload(door, tenant.key, BYTES));
  const { receipt, messages } = await timed('Crossing three edges', () =>
    out.receive({ waitMs: 30_000, leaseMs: 600_000 }),
  );
  const { url, ...described } = messages[0].bulk;
  assert.deepEqual(described, sent);
  assert.deepEqual(await timed('Reading it back', () => digestOf(server.url + url, tenant.key)), sent);
  await out.ack({ receipt });
  console.log(`SHA-256 matches: ${sent.sha256}`);

  const peak = await peakResident(server.pid);
  console.log(`Server's peak resident memory: ${Math.round(peak / 1e6)} MB`);
  assert(peak < MOST_RESIDENT, `That is over ${MOST_RESIDENT / 1e6} MB.`);
} finally {
  await server.stop();
}
