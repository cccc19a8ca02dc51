import { resolve } from 'node:path';
import { createClient, type EdgeStatus, everyItem } from '@millrace/client';
import { MillraceError } from '@millrace/engine/model';
import { edgeName, failureLines, troubleLines } from '../failures.ts';
import { sendInput } from '../inputs.ts';
import { interruption } from '../interrupt.ts';
import { applyLibrary } from '../library.ts';
import { preview } from '../outputs.ts';
import { counted, notice } from '../terminal.ts';
import { drain, type Run } from './drain.ts';
import { failedRunLines } from './pipelines.ts';
import { planRun, type RunFlags } from './plan.ts';

const SHOWN_DEAD_LETTERS = 20;

async function feed({ network, plan }: Run, { fire = [], charset }: RunFlags): Promise<void> {
  for (const name of fire) await network.node(name).fire();
  // A network whose timers went on ticking might never be drained.
  for (const name of plan.timers) await network.node(name).pause();
  for (const { node, input } of plan.inputs) await sendInput(network.node(node), input, { charset });
}

async function printLogs({ network, plan }: Run): Promise<void> {
  for (const name of Object.keys(plan.file.nodes)) {
    const lines = [];
    for await (const { level, text } of everyItem(network.node(name).logs)) lines.push(`${name} ${level}: ${text}`);
    notice(...lines.reverse());
  }
}

/** Gives whether there were any. */
async function printFaults({ network, plan }: Run, edges: EdgeStatus[]): Promise<boolean> {
  const { items } = await network.deadLetters.list({ limit: SHOWN_DEAD_LETTERS });
  for (const letter of items) {
    notice(...failureLines(`Dead letter on ${edgeName(letter)}`, letter.failure), `  Body: ${preview(letter.message)}`);
  }
  const more = edges.reduce((sum, edge) => sum + edge.deadLetters, 0) - items.length;
  if (more > 0) notice(`And ${counted(more, 'more dead letter')}.`);
  const halted = edges.filter(({ state }) => state === 'halted');
  notice(...halted.flatMap(troubleLines));
  const failedRuns = await failedRunLines(network, plan);
  notice(...failedRuns);
  return items.length + halted.length + failedRuns.length > 0;
}

export async function run(path: string, flags: RunFlags): Promise<void> {
  const plan = await planRun(path, flags);
  const { withThrowawayServer } = await import('./throwaway.ts');
  const stop = interruption();
  const { signal } = stop;
  await withThrowawayServer(flags, async ({ url, adminKey, expireHeld }) => {
    const client = createClient({ url, key: adminKey, retryForMs: 0, signal });
    await client.tenants.create('local');
    const folders = flags.allowFolder?.map((folder) => resolve(folder));
    if (folders) await client.tenants.change('local', { grants: { folders } });
    const name = plan.file.name ?? 'main';
    const network = client.tenant('local').network(name);
    await applyLibrary(client.tenant('local'), plan.library);
    await network.deploy(plan.file);
    const current = { client, network, plan, signal, expireHeld: (node: string) => expireHeld('local', name, node) };
    const fix = 'Allow it longer, or look for a node that waits on something that is down.';
    const tooSlow = new MillraceError('RUN_TIMED_OUT', 'The network was not drained within --timeout.', { fix });
    if (flags.timeout !== undefined) setTimeout(() => stop.abort(tooSlow), flags.timeout).unref();
    let sent = false;
    feed(current, flags).then(
      () => {
        sent = true;
      },
      (error) => stop.abort(error),
    );
    try {
      const edges = await drain(current, () => sent).finally(() => printLogs(current));
      if (await printFaults(current, edges)) process.exitCode = 1;
    } finally {
      // After a halt, something may still be waiting to be sent.
      stop.abort();
      process.stdin.destroy();
    }
  });
}
