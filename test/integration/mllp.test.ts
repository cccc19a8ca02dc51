import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { itWith, ok } from '../support/fixtures.ts';
import { frame, hl7, sender, untilOpen } from '../support/mllp.ts';
import { freePort } from '../support/redis.ts';
import { grant } from '../support/secrets.ts';
import { programOf, startService } from './support/service.ts';

const SAMPLES = fileURLToPath(new URL('../../../shared/data/hl7v2/', import.meta.url));
const RECEIVER = fileURLToPath(new URL('support/hl7-receiver.py', import.meta.url));
const SOON = { timeout: 40_000 };
const it = itWith({ allowEgress: ['127.0.0.1'] });

async function startReceiver() {
  // The Python that runs mllp_send is the one that has the library.
  const program = /^#!\s*(\S+)/.exec(readFileSync(programOf('hl7'), 'utf8'))?.[1];
  const service = await startService({ tool: 'hl7', program, args: ({ port }) => [RECEIVER, String(port)] });
  onTestFinished(() => service.stop());
  const file = join(service.dir, 'received.jsonl');
  writeFileSync(file, '');
  const received = (): string[] =>
    readFileSync(file, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { ...service, received, node: { type: 'mllp-out', host: '127.0.0.1', port: service.port } };
}

it('takes all 20 samples from mllp_send, to JSON, and back unchanged', async ({ server, tenant, skip }) => {
  skip(!existsSync(SAMPLES), 'The HL7 samples are not in ../shared/data.');
  const [port, receiver] = [await freePort(), await startReceiver()];
  await grant(server, tenant, { ports: [port] });
  const network = await tenant.deploy({
    nodes: {
      door: { type: 'mllp-in', port },
      intake: { type: 'external' },
      read: { type: 'convert', from: 'hl7', to: 'json' },
      write: { type: 'convert', from: 'json', to: 'hl7' },
      route: { type: 'router', bits: [{ path: 'MSH.9.1', eq: 'ADT' }], routes: { 1: ['admissions'] } },
      admissions: { type: 'external' },
      out: { type: 'external' },
      onward: receiver.node,
    },
    edges: ['door read', 'intake read', 'read write', 'read route', 'route admissions', 'write out', 'write onward']
      .map((pair) => pair.split(' '))
      .map(([from, to]) => ({ from, to })),
  });
  const names = readdirSync(SAMPLES).filter((name) => name.endsWith('.hl7'));
  const saved = names.map((name) => readFileSync(join(SAMPLES, name), 'utf8'));
  expect(saved).toHaveLength(20);

  // mllp_send would take a BOM for a message. It turns LF into CR, and trims each message.
  const texts = saved.map((text) => text.replace(/^\uFEFF/, ''));
  const file = join(receiver.dir, 'samples.hl7');
  writeFileSync(file, texts.join('\n'));
  const args = ['--loose', '--file', file, '--port', String(port), '127.0.0.1'];
  const { stdout } = await promisify(execFile)(programOf('hl7'), args);
  expect(stdout.match(/MSA[^\r]*/g)).toEqual(texts.map((text) => `MSA|AA|${text.split('|')[9]}`));

  const onWire = texts.map((text) => text.replaceAll('\n', '\r').trim());
  expect(await network.receive(20)).toEqual(onWire);
  const admissions = (await network.receive(8, 'admissions')).map((body) => JSON.parse(body));
  expect(admissions.map(({ MSH }) => MSH[9][2])).toEqual(['A01', 'A02', 'A03', 'A08', 'A41', 'A01', 'A01', 'A04']);
  await expect.poll(receiver.received, SOON).toEqual(onWire.map((text) => `${text}\r`));

  await network.send(...saved);
  expect(await network.receive(20)).toEqual(texts.map((text) => text.replaceAll('\n', '\r')));
});

it('dead-letters what the receiver answers with AE or AR, and tests the connection', async ({ deploy }) => {
  const receiver = await startReceiver();
  const network = await deploy({
    nodes: { intake: { type: 'external' }, out: receiver.node },
    edges: [{ from: 'intake', to: 'out', retry: { attempts: 2, delay: '10ms' } }],
  });
  const [error, reject, good] = [hl7(1, 'ZNO|AE'), hl7(2, 'ZNO|AR'), hl7(3)];
  await network.send(error, reject, good);
  await expect.poll(receiver.received, SOON).toEqual([error, error, reject, reject, good]);
  expect((await network.deadLetters()).map(({ failure }) => failure.code)).toEqual(['HL7_REFUSED', 'HL7_REFUSED']);

  const testConnection = () =>
    ok(network.post('/test-connection', { file: { nodes: { out: receiver.node }, edges: [] }, node: 'out' }));
  expect(await testConnection()).toMatchObject({ ok: true });
  await receiver.kill();
  expect(await testConnection()).toMatchObject({ ok: false, failure: { code: 'CONNECT_FAILED' } });
});

it('loses and reorders nothing through an outage of the receiver and a kill -9', async ({ server, tenant }) => {
  const [port, receiver] = [await freePort(), await startReceiver()];
  await grant(server, tenant, { ports: [port] });
  const network = await tenant.deploy({
    nodes: { door: { type: 'mllp-in', port }, out: { type: 'external' }, onward: receiver.node },
    edges: [
      { from: 'door', to: 'out' },
      { from: 'door', to: 'onward', retry: { attempts: 1, delay: '20ms', maxDelay: '100ms' } },
    ],
  });
  const messages = Array.from({ length: 300 }, (_, id) => hl7(id));
  const first = await sender(port);
  first.socket.write(messages.slice(0, 100).map(frame).join(''));
  await expect.poll(() => receiver.received().length, { ...SOON, interval: 5 }).toBeGreaterThan(10);
  await receiver.kill();
  first.socket.write(messages.slice(100, 150).map(frame).join(''));
  await first.acks(150);
  await expect.poll(async () => (await network.status()).nodes.onward.lastError?.code, SOON).toBe('CONNECT_FAILED');
  await receiver.restart();
  await expect.poll(() => receiver.received().length, { ...SOON, interval: 5 }).toBeGreaterThan(110);

  first.socket.write(messages.slice(150).map(frame).join(''));
  await once(first.socket, 'data');
  await server.restart('SIGKILL');
  await untilOpen(port);
  // Everything that was acknowledged is there, and the sender may go back further than it needs to.
  const acknowledged = first.answers().length;
  expect((await network.edge('door')).depth).toBeGreaterThanOrEqual(acknowledged);
  const second = await sender(port);
  const again = messages.slice(acknowledged - 5);
  second.socket.write(again.map(frame).join(''));
  await second.acks(again.length);

  expect((await network.edge('door')).depth).toBe(300);
  expect(await network.receive(300)).toEqual(messages);
  await expect.poll(async () => (await network.edge('door', 'onward')).depth, SOON).toBe(0);
  // Each of the two breaks may repeat the one message that was in flight.
  expect(receiver.received().filter((text, index, all) => text !== all[index - 1])).toEqual(messages);
  expect(receiver.received().length).toBeLessThanOrEqual(302);
  expect(await network.deadLetters()).toEqual([]);
});
