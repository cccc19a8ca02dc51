import type { RunApi } from '../api.ts';
import type { NodeAddress } from '../external/send.ts';
import type { Page, PageRequest, PipelineAction, PipelineRun, RunState, Transition } from '../model/wire.ts';
import { pipelineNode } from '../pipelines/errors.ts';
import { mirror } from '../pipelines/hooks.ts';
import { type RunRecord, writeOf } from '../pipelines/record.ts';
import { act, type Current, shownRun } from '../pipelines/recovery.ts';
import type { Scope } from '../scope.ts';
import { listRuns, readRun, type StoredRun } from '../store/runs.ts';
import { numberCursor } from './paging.ts';

const PAGE_RUNS = 50;
const MOST_RUNS = 200;

async function currentOf(
  { deployments, store }: Scope,
  run: Pick<RunRecord, 'network' | 'node'>,
): Promise<Current | undefined> {
  const deployment = await deployments.find(run.network);
  const pipeline = deployment?.byUid(run.node)?.pipeline;
  return deployment && pipeline && { pipeline, version: deployment.version, functions: store.tenant.library.functions };
}

export async function runsOf(
  { scope, network, node: name }: NodeAddress,
  { state, limit = PAGE_RUNS, cursor }: PageRequest & { state?: RunState },
): Promise<Page<PipelineRun>> {
  const node = pipelineNode((await scope.deployments.current(network)).node(name)).uid;
  const request = { node, state, before: numberCursor({ cursor }), limit: Math.min(limit, MOST_RUNS) };
  const [{ runs, next = null }, current] = await Promise.all([
    listRuns(scope.store, request),
    currentOf(scope, { network, node }),
  ]);
  return { items: runs.map((run) => shownRun(run, current, false)), next };
}

export function runApi(scope: Scope, id: string): RunApi {
  const find = async (): Promise<StoredRun | undefined> =>
    /^[\da-f]{1,64}$/.test(id) ? readRun(scope.store, id) : undefined;
  return {
    async read() {
      const { run } = (await find()) ?? {};
      return run && shownRun(run, await currentOf(scope, run), true);
    },
    async act(action: PipelineAction): Promise<Transition | undefined> {
      for (;;) {
        const { run, revision = 0 } = (await find()) ?? {};
        const current = run && (await currentOf(scope, run));
        if (!run || !current) return undefined;
        const from = run.state;
        const evict = act(scope.services.telemetry, run, action, current);
        if (run.state === from) return { id, from, to: from };
        const runs = [{ ...writeOf(run, revision), evict }];
        const { refused } = await scope.commit({ networkUid: run.networkUid, node: run.node, runs });
        if (refused === 'run-changed') continue;
        if (refused) return undefined;
        // Its notice stays with it, so the hub hears even if this fails.
        await mirror(scope, run).catch(() => {});
        return { id, from, to: run.state };
      }
    },
  };
}
