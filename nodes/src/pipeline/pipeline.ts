import { defineNode, type NodeFile, type PipelinePlan, type QualityCheck, type StepPlan } from '@millrace/engine/model';
import { Checker, shareOf } from '../check/checker.ts';
import type { Rule } from '../check/fields.ts';
import { config, hookMoments, type PipelineConfig, type StepConfig } from './fields.ts';
import { partitioner } from './partition.ts';
import { pipelineProblems } from './problems.ts';

const HOOK_TIMEOUT_MS = 5000;

const qualityCheck = (rules: readonly Rule[], threshold: number): QualityCheck => ({
  settings: { rules, threshold },
  start(context) {
    const checker = new Checker(rules, context);
    const tally = checker.tally();
    return {
      async add(messages, tools) {
        for (const message of messages) await tally.add(message, tools);
      },
      result() {
        const findings = tally.findings();
        const score = shareOf(findings);
        return { ...findings, rules: [...findings.rules], score, ok: score >= threshold };
      },
      close: () => checker.close(),
    };
  },
});

function stepPlan(name: string, step: StepConfig): StepPlan {
  const { dependsOn, disabled, retry, timeLimit, inputSchema, outputSchema, checks, outputDataset, ...node } = step;
  return {
    name,
    node: node as NodeFile,
    dependsOn,
    disabled,
    retry,
    timeLimitMs: timeLimit,
    inputSchema: inputSchema as StepPlan['inputSchema'],
    outputSchema: outputSchema as StepPlan['outputSchema'],
    before: checks?.before && qualityCheck(checks.before, checks.threshold),
    after: checks?.after && qualityCheck(checks.after, checks.threshold),
    dataset: outputDataset,
  };
}

const planOf = (settings: PipelineConfig): PipelinePlan => ({
  steps: Object.entries(settings.steps).map(([name, step]) => stepPlan(name, step)),
  concurrency: settings.concurrency,
  blocks: settings.onFailure === 'block',
  environment: settings.environment,
  dataset: settings.dataset,
  hooks: settings.hooks.map((hook) => ({ on: hookMoments(hook), code: hook.code, timeoutMs: HOOK_TIMEOUT_MS })),
  partitionOf: partitioner(settings.partition),
});

export const pipeline = defineNode({
  type: 'pipeline',
  title: 'Pipeline',
  summary: 'Starts a run of several steps for each message. A run that stops goes on from its last checkpoint.',
  icon: 'workflow',
  category: 'transform',
  starter: {
    steps: {
      first: { type: 'processor', code: 'export default function (message, context) {\n  return message;\n}\n' },
    },
  },
  config,
  check: pipelineProblems,
  steps: planOf,
});
