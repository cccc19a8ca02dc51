import { MillraceError } from './errors.ts';
import { commonNodeSchema, edgeSchema, outlineSchema, ownFields } from './file-schema.ts';
import type { Network, NetworkEdge, NetworkNode, RetryPolicy } from './network.ts';
import type { NodeTypes } from './node-type.ts';
import type { StepPlan } from './pipeline.ts';
import type { EdgeFile, NetworkFile, NodeFile } from './wire.ts';
import { chooseFrom, quoted } from './words.ts';

const DEFAULT_MAX_DELAY_MS = 60_000;
const DEFAULT_JITTER = 0.5;

export const resolveNode = (name: string, node: NodeFile, nodeTypes: NodeTypes): NetworkNode => {
  const { id = name, type, sends, receives, breaker } = commonNodeSchema.parse(node);
  const nodeType = nodeTypes.get(type);
  if (!nodeType) {
    throw new MillraceError('UNKNOWN_NODE_TYPE', `Node ${quoted(name)} has the unknown type ${quoted(type)}.`, {
      fix: chooseFrom(type, [...nodeTypes.keys()]),
    });
  }
  return {
    id,
    name,
    type,
    sends,
    receives,
    userConfig: node.config ?? {},
    config: nodeType.config.parse(ownFields(node)),
    breaker: { failures: breaker.failures, openForMs: breaker.openFor, successes: breaker.successes },
  };
};

export const resolveRetry = (retry: StepPlan['retry']): RetryPolicy => ({
  attempts: retry.attempts,
  delayMs: retry.delay,
  maxDelayMs: retry.maxDelay ?? Math.max(DEFAULT_MAX_DELAY_MS, retry.delay),
  jitter: retry.jitter === true ? DEFAULT_JITTER : Number(retry.jitter),
  maxOutageMs: retry.maxOutage ?? Infinity,
});

const resolveEdge = (edge: EdgeFile): NetworkEdge => {
  const { retry, ...rest } = edgeSchema.parse(edge);
  return { ...rest, retry: resolveRetry(retry) };
};

/** Fills in every default of a file that passed validation. */
export const resolveNetwork = (file: NetworkFile, nodeTypes: NodeTypes): Network => ({
  maxHops: outlineSchema.shape.maxHops.parse(file.maxHops),
  nodes: Object.entries(file.nodes).map(([name, node]) => resolveNode(name, node, nodeTypes)),
  edges: (file.edges ?? []).map(resolveEdge),
});
