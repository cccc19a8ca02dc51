import type { LineageQuery, MetricQuery, QualityQuery } from '@millrace/client';
import type { Command } from 'commander';
import { examples, jsonOption, milliseconds, positiveNumber } from '../flags.ts';
import { isoTime, openHub, withScope } from '../hub.ts';
import { type ListFlags, limitOption, printList } from '../lists.ts';
import { type RemoteFlags, remoteCommand } from '../remote.ts';
import { notice, print, printJson, tableLines } from '../terminal.ts';

type Flags = RemoteFlags & ListFlags & MetricQuery & { last?: number };

const queryOf = ({ environment, dataset, pipeline, runId, last }: Flags): QualityQuery => ({
  environment,
  dataset,
  pipeline,
  runId,
  from: last && Math.max(0, Date.now() - last),
  order: 'newest',
});

async function metrics(name: string | undefined, flags: Flags): Promise<void> {
  const [hub, query] = [await openHub(flags), queryOf(flags)];
  await printList((page) => hub.queryMetrics({ ...query, ...page, name }), flags, {
    TIME: ({ timestamp }) => isoTime(timestamp),
    ENVIRONMENT: ({ environment }) => environment,
    PIPELINE: ({ pipeline }) => pipeline,
    RUN: ({ runId }) => runId,
    METRIC: (metric) => metric.name,
    VALUE: ({ value }) => String(value),
    UNIT: ({ unit }) => unit,
  });
}

async function quality(flags: Flags): Promise<void> {
  const [hub, query] = [await openHub(flags), queryOf(flags)];
  await printList((page) => hub.queryQualityResults({ ...query, ...page }), flags, {
    TIME: ({ timestamp }) => isoTime(timestamp),
    DATASET: ({ dataset }) => dataset,
    RUN: ({ runId }) => runId,
    PASSED: ({ passed }) => passed,
    TOTAL: ({ total }) => total,
    SCORE: ({ score }) => score.toFixed(4),
    BREACHES: ({ breaches }) => breaches.map(({ contract, rule }) => rule ?? contract).join(', '),
  });
}

async function lineage(dataset: string, flags: Flags & LineageQuery & { forward?: boolean }): Promise<void> {
  const { field, depth, forward, json } = flags;
  const direction = forward ? 'forward' : 'backward';
  const found = await (await openHub(flags)).queryLineage({ dataset, field, depth, direction });
  if (json) return printJson(found);
  const rows = found.edges.flatMap(({ source, destination, pipeline, fields }) => [
    [source, destination, pipeline],
    ...fields.map((each) => [`  ${each.source}`, `  ${each.destination}`, `  ${each.operation ?? ''}`]),
  ]);
  await print(...tableLines(['FROM', 'TO', 'BY'], rows));
  if (found.truncated) notice('There is more than one answer holds. Narrow it with --depth or --field.');
}

const listing = (command: Command): Command =>
  withScope(command)
    .option('--last <duration>', 'only those this recent, such as 24h', milliseconds)
    .addOption(limitOption(50))
    .addOption(jsonOption());

export function registerHub(program: Command): void {
  listing(remoteCommand(program, 'metrics [name]', 'List metrics, newest first.'))
    .addHelpText('after', examples('millrace metrics records.processed --pipeline daily-ingest --last 24h'))
    .action(metrics);
  listing(remoteCommand(program, 'quality', 'List quality results, newest first.'))
    .addHelpText('after', examples('millrace quality --dataset orders'))
    .action(quality);
  remoteCommand(program, 'lineage <dataset>', 'Show where a dataset, or one of its fields, comes from.')
    .option('--field <name>', 'follow only this field')
    .option('--forward', 'show where it goes instead')
    .option('--depth <edges>', 'look no further than this', positiveNumber)
    .addOption(jsonOption('print JSON'))
    .addHelpText('after', examples('millrace lineage enriched-orders --field total_amount'))
    .action(lineage);
}
