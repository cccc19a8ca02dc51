// `npm run bench -- [--rounds N] [--quick] [LOAD…]` runs each load on each contender, and prints a Markdown table.
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import type { Contender } from './contender.ts';
import { type Load, measure } from './measure.ts';
import { millrace } from './millrace.ts';
import { ORDER_BYTES } from './orders.ts';

const CONTENDERS: Contender[] = [millrace('Millrace', 'examples/orders.yaml')];

const LOADS: Record<string, Load> = {
  batches: { name: 'Batches of 500, 1 connection', messages: 50_000, perRequest: 500, connections: 1 },
  singles: { name: 'One a request, 32 connections', messages: 10_000, perRequest: 1, connections: 32 },
  latency: { name: 'Paced at 100 a second', messages: 500, perRequest: 1, connections: 8, perSecond: 100 },
};

const { values, positionals } = parseArgs({
  options: { rounds: { type: 'string', default: '3' }, quick: { type: 'boolean' } },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1 || positionals.some((name) => !Object.hasOwn(LOADS, name))) {
  console.error(`Usage: npm run bench -- [--rounds N] [--quick] [${Object.keys(LOADS).join(' | ')}]…`);
  process.exit(1);
}

const figure = (value: number, digits = 0) =>
  Number.isNaN(value) ? 'n/a' : value.toLocaleString('en-US', { maximumFractionDigits: digits });
const printRow = (cells: string[]) => console.log(`| ${cells.join(' | ')} |`);
const COLUMNS = ['Load', 'Contender', 'Messages/s', 'p50 ms', 'p99 ms', 'CPU µs/message', 'Peak MB'];

console.log(`${ORDER_BYTES}-byte orders, HTTP in and out, every output checked. Rounds after a warm-up: ${rounds}.`);
if (values.quick) console.log('Quick: rounds are a tenth of their size, too short to quote.');
console.log('Latency is from send to receive, queueing included. CPU and memory are of the server and its Redis.');
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, shared with the load; Node ${process.version}.\n`);
printRow(COLUMNS);
printRow(COLUMNS.map(() => '---'));
for (const [name, load] of Object.entries(LOADS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  const messages = values.quick ? load.messages / 10 : load.messages;
  for (const contender of CONTENDERS) {
    const result = await measure(contender, { ...load, messages }, rounds);
    const rest = [result.cpuMicroseconds, result.peakMegabytes].map((value) => figure(value));
    printRow([
      load.name,
      contender.name,
      figure(result.perSecond),
      figure(result.p50, 1),
      figure(result.p99, 1),
      ...rest,
    ]);
  }
}
