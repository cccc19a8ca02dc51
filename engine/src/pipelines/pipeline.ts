import { hash } from 'node:crypto';
import type { RetryPolicy } from '../model/network.ts';
import type { NodeType, NodeTypes } from '../model/node-type.ts';
import type { PipelinePlan, StepPlan } from '../model/pipeline.ts';
import { resolveNode, resolveRetry } from '../model/resolve.ts';
import type { LiveNode } from '../networks/deployment.ts';
import { fingerprint } from '../networks/revisions.ts';

/** Where a step, or the end of a run, takes messages from. */
export interface Feed {
  /** The step that made them. With none, it is the message that started the run. */
  readonly maker?: string;
  /** The step that the maker sent them to, which is not the reader where that is disabled. */
  readonly addressee?: string;
  /** What the reader sees as their source. */
  readonly source?: string;
}

export interface LiveStep extends LiveNode {
  readonly plan: StepPlan;
  readonly retry: RetryPolicy;
  readonly feeds: readonly Feed[];
}

export interface Pipeline extends Omit<PipelinePlan, 'steps'> {
  /** Each after those that it depends on. */
  readonly steps: readonly LiveStep[];
  /** What goes down the node's edges. */
  readonly outlets: readonly Feed[];
}

function inOrder(steps: readonly StepPlan[]): StepPlan[] {
  const ordered = new Set<StepPlan>();
  const visit = (step: StepPlan): void => {
    if (ordered.has(step)) return;
    for (const other of steps) if (step.dependsOn.includes(other.name)) visit(other);
    ordered.add(step);
  };
  steps.forEach(visit);
  return [...ordered];
}

/** What `reader` takes from `from`. A disabled step hands on its own feeds, and a disabled sink nothing. */
function feedsFrom(from: readonly LiveStep[], reader?: string): Feed[] {
  const feeds = from.flatMap(({ name, plan, nodeType, feeds: own }): Feed[] => {
    if (nodeType.category === 'sink') return [];
    return plan.disabled
      ? own.map((feed) => ({ ...feed, source: name }))
      : [{ maker: name, addressee: reader, source: name }];
  });
  return [...new Map(feeds.map((feed) => [JSON.stringify(feed), feed])).values()];
}

/** The steps of a node that passed validation, if it has any. */
export function pipelineOf(node: LiveNode, nodeTypes: NodeTypes): Pipeline | undefined {
  const given = node.nodeType.steps?.(node.config);
  if (!given) return undefined;
  const steps = new Map<string, LiveStep>();
  for (const plan of inOrder(given.steps)) {
    const { name, dependsOn } = plan;
    const resolved = resolveNode(name, plan.node, nodeTypes);
    const needed = dependsOn.flatMap((other) => steps.get(other) ?? []);
    // A step that only waits for sinks would otherwise have nothing to start on.
    const isFirst = needed.every(({ nodeType }) => nodeType.category === 'sink');
    steps.set(name, {
      ...resolved,
      userConfig: { ...node.userConfig, ...resolved.userConfig },
      uid: hash('sha256', JSON.stringify([node.uid, resolved.id, resolved.type])).slice(0, 20),
      nodeType: nodeTypes.get(resolved.type) as NodeType,
      inputs: [],
      outputs: new Map(),
      plan,
      retry: resolveRetry(plan.retry),
      feeds: isFirst ? [{}] : feedsFrom(needed, name),
    });
  }
  const all = [...steps.values()];
  const last = all.filter(({ name }) => !all.some(({ plan }) => plan.dependsOn.includes(name)));
  return { ...given, steps: all, outlets: feedsFrom(last) };
}

/** Covers what decides a step's outputs. How it is drawn, described and retried does not. */
export function fingerprintOf({ plan, userConfig }: LiveStep, functions: ReadonlyMap<string, string>): string {
  const { description, position, breaker, config, ...fields } = plan.node;
  const named = typeof fields.function === 'string' ? functions.get(fields.function) : undefined;
  const { dependsOn, disabled, inputSchema, outputSchema, before, after } = plan;
  const guards = [inputSchema, outputSchema, before?.settings, after?.settings];
  return fingerprint([fields, named, userConfig, dependsOn, disabled, guards]);
}
