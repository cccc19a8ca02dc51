import type { NetworkClient, PipelineRun, RunState } from '@millrace/client';
import { failureLines } from '../failures.ts';
import type { Plan } from './plan.ts';

const SHOWN_RUNS = 20;

export interface RunsSeen {
  /** Whether some run has yet to end, and will. */
  readonly busy: boolean;
  /** The pipelines that a failed run holds up. */
  readonly blocked: readonly string[];
  /** What each step that waits out an outage is waiting for. */
  readonly waits: readonly string[][];
}

async function runsIn(network: NetworkClient, node: string, state: RunState): Promise<PipelineRun[]> {
  return (await network.node(node).runs({ state, limit: SHOWN_RUNS })).items;
}

/** States are read in the order in which a run passes through them, so that none slips between two readings. */
export async function lookAtRuns(network: NetworkClient, { pipelines }: Plan): Promise<RunsSeen> {
  const seen = { busy: false, blocked: [] as string[], waits: [] as string[][] };
  for (const { name, blocks } of pipelines) {
    const pending = await runsIn(network, name, 'PENDING');
    const running = await runsIn(network, name, 'RUNNING');
    const isBlocked = blocks && (await runsIn(network, name, 'FAILED')).length > 0;
    if (isBlocked) seen.blocked.push(name);
    seen.busy ||= running.length > 0 || (pending.length > 0 && !isBlocked);
    for (const step of running.flatMap(({ steps }) => steps))
      if (step.state === 'waiting' && step.error)
        seen.waits.push(failureLines(`${name}/${step.name} is waiting`, step.error));
  }
  return seen;
}

export async function failedRunLines(network: NetworkClient, { pipelines }: Plan): Promise<string[]> {
  const lines: string[] = [];
  for (const { name } of pipelines)
    for (const { failedStep, error } of (await runsIn(network, name, 'FAILED')).reverse())
      if (error) lines.push(...failureLines(`A run of ${name} failed${failedStep ? ` in ${failedStep}` : ''}`, error));
  return lines;
}
