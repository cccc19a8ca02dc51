// `npm run bench:convert [-- MEGABYTES]`: a CSV file of 1,000 MB becomes one message a row, then one file. Linux only.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { createClient } from '../../client/src/index.ts';
import { digestOf, peakResident } from '../support/large-body.ts';
import { spawnServer } from '../support/server.ts';

const MEGABYTES = Number(process.argv[2] ?? 1000);
assert(MEGABYTES > 0, 'Give the size in megabytes, such as 100.');
const MOST_RESIDENT = 400e6;
const HEADER = 'id,code,amount,customer,note\r\n';
const NOTE = 'Leave it at the side door. '.repeat(6);

const idOf = (n: number) => String(n).padStart(9, '0');
const lineOf = (n: number) => `${idOf(n)},12E3,100.10,"Zoë, Ltd",${NOTE}\r\n`;
const jsonOf = (n: number) =>
  `{"id":"${idOf(n)}","code":"12E3","amount":"100.10","customer":"Zoë, Ltd","note":"${NOTE}"}`;
const ROWS = Math.ceil((MEGABYTES * 1e6) / Buffer.byteLength(lineOf(0)));

async function* file() {
  yield Buffer.from(HEADER);
  for (let start = 0; start < ROWS; start += 1000) {
    yield Buffer.from(Array.from({ length: Math.min(1000, ROWS - start) }, (_, n) => lineOf(start + n)).join(''));
  }
}

const server = await spawnServer();
try {
  const client = createClient({ url: server.url, key: server.adminKey });
  const { key } = await client.tenants.create('bench');

  /** Sends the file to a new network. `check` reads what comes out. */
  async function convertTo(to: string, check: (out) => Promise<void>) {
    const network = client.tenant('bench').network(to);
    await network.deploy({
      nodes: { intake: { type: 'external' }, convert: { type: 'convert', from: 'csv', to }, out: { type: 'external' } },
      edges: [
        { from: 'intake', to: 'convert' },
        { from: 'convert', to: 'out' },
      ],
    });
    const door = `${server.url}/v1/tenants/bench/networks/${to}/nodes/intake/messages`;
    const headers = { authorization: `Bearer ${key}` };
    const response = await fetch(door, { method: 'POST', headers, body: file(), duplex: 'half' });
    assert.equal(response.status, 202, await response.text());
    const started = performance.now();
    await check(network.node('out'));
    const seconds = (performance.now() - started) / 1000;
    const peak = await peakResident(server.pid);
    console.log(
      `${MEGABYTES} MB of CSV to ${to}: ${ROWS} rows checked in ${seconds.toFixed(1)} s, ` +
        `${Math.round(ROWS / seconds)} a second. Server's peak resident memory so far: ${Math.round(peak / 1e6)} MB`,
    );
    assert(peak < MOST_RESIDENT, `That is over ${MOST_RESIDENT / 1e6} MB.`);
  }

  await convertTo('json', async (out) => {
    for (let n = 0; n < ROWS; ) {
      const { receipt, messages } = await out.receive({ max: 1000, waitMs: 60_000 });
      assert(receipt, `Nothing came after row ${n}.`);
      for (const { body } of messages) assert.equal(body, jsonOf(n++));
      await out.ack({ receipt });
    }
  });

  const expected = createHash('sha256');
  for (let n = 0; n < ROWS; n++) expected.update(`${jsonOf(n)}\n`);
  await convertTo('jsonl', async (out) => {
    for (let minutes = 0; minutes < 30; minutes++) {
      const { receipt, messages } = await out.receive({ waitMs: 60_000, leaseMs: 600_000 });
      if (!receipt) continue;
      assert.equal((await digestOf(server.url + messages[0].bulk.url, key)).sha256, expected.digest('hex'));
      return void (await out.ack({ receipt }));
    }
    assert.fail('The file never came.');
  });
} finally {
  await server.stop();
}
