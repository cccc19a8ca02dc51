import { lineageOf } from '../networks/lineage.ts';
import { networkStatus } from '../networks/status.ts';
import type { Scope } from '../scope.ts';
import { describeAgainIn, endPeriod, restSampling } from '../store/samples.ts';

const SAMPLE_EVERY_MS = 10_000;
/** Well within the time for which the hub keeps lineage. */
const DESCRIBE_EVERY_MS = 20 * 24 * 3600 * 1000;

/** A commit starts the sampling of its network, and a period with nothing done and nothing waiting ends it. */
export async function sampleNetwork({ store, deployments, services }: Scope, network: string): Promise<void> {
  const deployment = await deployments.find(network);
  if (!deployment) return;
  const { guard, graph, record } = deployment;
  const period = await endPeriod(store, {
    guard,
    nodes: [...graph.nodes.values()].map(({ uid }) => uid),
    edges: [...graph.edges.keys()],
    everyMs: services.sampleEveryMs ?? SAMPLE_EVERY_MS,
    upMs: Math.round(process.uptime() * 1000),
  });
  if (!period) return;
  const { edges } = await deployments.use(network, (current) => networkStatus(store, current));
  const backlog = edges.reduce((sum, { depth }) => sum + depth, 0);
  await services.telemetry.sampled(store, {
    ...period,
    network,
    environment: record.file.environment,
    slo: record.file.slo,
    backlog,
    lagMs: edges.reduce((most, { oldestMs }) => Math.max(most, oldestMs), 0),
    inOutage: edges.some(({ state }) => state === 'waiting'),
  });
  if (!period.stirred && backlog === 0) await restSampling(store, guard, period);
}

/** Records the lineage that the current version's settings show. */
export async function describeNetwork({ store, deployments, services }: Scope, network: string): Promise<void> {
  const deployment = await deployments.find(network);
  if (!deployment) return;
  const records = lineageOf(deployment).map((data) => ({ type: 'lineage' as const, data }));
  await services.telemetry.report(store, records);
  await describeAgainIn(store, deployment.guard, records.length > 0 ? DESCRIBE_EVERY_MS : 0);
}
