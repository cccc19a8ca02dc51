// The entry of a sandbox thread, built to dist/sandbox-worker.js.
import { parentPort, workerData } from 'node:worker_threads';
import type { FunctionSource } from '../model/node-type.ts';
import { CLAIM, type RunOrder, type ThreadData, type ToThread } from './protocol.ts';
import { Link } from './thread/link.ts';
import { Meter } from './thread/meter.ts';
import { givingWay } from './thread/priority.ts';
import { Residence, type Surroundings } from './thread/residence.ts';
import { Run } from './thread/run.ts';
import { loadRuntime } from './thread/runtime.ts';

/** An instance's memory never shrinks, so an idle one is let go. */
const IDLE_MS = 60_000;

interface Loaded {
  source: FunctionSource;
  residence?: Residence;
}

function serve(around: Surroundings): (message: ToThread) => void {
  const functions = new Map<number, Loaded>();
  const runs = new Map<number, Run>();

  async function begin(order: RunOrder, loaded: Loaded): Promise<void> {
    if (!loaded.residence || loaded.residence.retired) {
      loaded.residence = new Residence(loaded.source, around, order.run);
    }
    const { residence } = loaded;
    const fault = await residence.ready;
    if (!fault && residence.retired) return begin(order, loaded);
    if (Atomics.compareExchange(order.claim, 0, CLAIM.queued, CLAIM.started) !== CLAIM.queued) return;
    const run = new Run(order, residence, around, (report) => {
      runs.delete(order.run);
      residence.usedAt = performance.now();
      around.link.send(report);
    });
    runs.set(order.run, run);
    residence.runs.add(run);
    if (fault) run.end(fault);
    else run.advance();
  }

  setInterval(() => {
    for (const loaded of functions.values()) {
      const { residence } = loaded;
      if (residence?.runs.size === 0 && performance.now() - residence.usedAt > IDLE_MS) loaded.residence = undefined;
    }
  }, IDLE_MS);

  return (message) => {
    if (message.kind === 'load') functions.set(message.functionId, { source: message.source });
    else if (message.kind === 'unload') functions.delete(message.functionId);
    else if (message.kind === 'answer') runs.get(message.run)?.advance(message);
    else {
      const loaded = functions.get(message.functionId);
      if (loaded && Atomics.load(message.claim, 0) === CLAIM.queued) void begin(message, loaded);
    }
  };
}

if (parentPort) {
  const data: ThreadData = workerData;
  const runtime = await loadRuntime(givingWay(data.activity));
  const around = { runtime, meter: new Meter(data.activity), link: new Link(parentPort, data) };
  parentPort.on('message', serve(around));
}
