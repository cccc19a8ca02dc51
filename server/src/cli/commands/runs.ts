import type { HubClient, PipelineRun, RunQuery } from '@millrace/client';
import type { Command } from 'commander';
import { failureLines } from '../failures.ts';
import { examples, jsonOption } from '../flags.ts';
import { isoTime, openHub, withScope } from '../hub.ts';
import { type ListFlags, limitOption, printList } from '../lists.ts';
import { openNetwork, type RemoteFlags, remoteCommand } from '../remote.ts';
import { counted, print, printJson, tableLines } from '../terminal.ts';

type Flags = RemoteFlags & ListFlags;

const ACTIONS = [
  ['resume', 'resumeRun', 'Ask for a failed or paused run to go on from its last checkpoint.'],
  ['resume-unchanged', 'resumeUnchangedRun', "Resume a pipeline's run, and run again the steps that a change touches."],
  ['pause', 'pauseRun', "Pause a pipeline's run."],
  ['restart', 'restartRun', 'Ask for a failed run to start over.'],
  ['cancel', 'cancelRun', 'Cancel a run.'],
] as const satisfies [string, keyof HubClient, string][];

async function list(flags: Flags & RunQuery): Promise<void> {
  const { environment, dataset, pipeline, runId, state } = flags;
  const hub = await openHub(flags);
  await printList((page) => hub.queryRuns({ ...page, environment, dataset, pipeline, runId, state }), flags, {
    ID: ({ id }) => id,
    STATE: (run) => run.state,
    ENVIRONMENT: ({ key }) => key.environment,
    PIPELINE: ({ key }) => key.pipeline,
    DATASET: ({ key }) => key.dataset,
    PARTITION: ({ key }) => key.partition,
    RUN: ({ key }) => key.runId,
    UPDATED: ({ updatedAt }) => updatedAt,
  });
}

function stepLines({ steps, error, failedStep, changedSteps }: PipelineRun): string[] {
  const rows = steps.map(({ name, state, attempts, received, sent, durationMs }) =>
    [name, state, attempts, received, sent, `${durationMs} ms`].map(String),
  );
  return [
    '',
    ...tableLines(['STEP', 'STATE', 'ATTEMPTS', 'IN', 'OUT', 'TIME'], rows),
    ...(error ? failureLines(failedStep ? `${failedStep} failed` : 'It failed', error) : []),
    ...(changedSteps.length > 0 ? [`Changed since it started: ${changedSteps.join(', ')}.`] : []),
  ];
}

async function backfill(network: string, node: string, from: string, to: string, flags: Flags): Promise<void> {
  const { runs } = await (await openNetwork(flags, network)).node(node).backfill({ from, to });
  await print(
    ...tableLines(
      ['ID', 'PARTITION'],
      runs.map(({ id, partition }) => [id, partition]),
    ),
    `Queued ${counted(runs.length, 'run')}.`,
  );
}

async function show(id: string, flags: Flags): Promise<void> {
  const hub = await openHub(flags);
  const [run, recovery] = await Promise.all([hub.getRun(id), hub.getRecoveryMetadata(id)]);
  // Only the run of a pipeline node can have changed steps.
  const own = recovery.changedSteps && (await hub.getRunSteps(id));
  if (flags.json) return printJson({ ...run, recovery, steps: own?.steps });
  const { runId, pipeline, environment } = run.key;
  const steps = [
    ...run.history.map(({ timestamp, to, reason }) => ({ timestamp, cells: [to, reason] })),
    ...run.checkpoints.map(({ timestamp, stage }) => ({ timestamp, cells: ['checkpoint', stage] })),
    ...run.failures.map(({ timestamp, stage, reason }) => ({
      timestamp,
      cells: ['failure', stage ? `${stage}: ${reason}` : reason],
    })),
  ].sort((left, right) => left.timestamp - right.timestamp);
  const rows = steps.map(({ timestamp, cells }) => [isoTime(timestamp), ...cells]);
  await print(
    `Run ${runId} of ${pipeline} in ${environment} is ${run.state}.`,
    ...tableLines(['TIME', 'WHAT', 'DETAIL'], rows),
    ...(own ? stepLines(own) : []),
  );
  if (recovery.options.length > 0) await print(`You can ${recovery.options.join(' or ')} it.`);
}

export function registerRuns(program: Command): void {
  const runs = program
    .command('runs')
    .description('List, read, resume, restart and cancel the runs in the hub.')
    .addHelpText('after', examples('millrace runs list --pipeline daily-ingest --state FAILED'));
  withScope(remoteCommand(runs, 'list', 'List runs, newest first.'))
    .option('--state <state>', 'only those in this state, such as FAILED', (text) => text.toUpperCase())
    .addOption(limitOption(50))
    .addOption(jsonOption())
    .action(list);
  remoteCommand(runs, 'show <id>', "Print a run's timeline.").addOption(jsonOption('print JSON')).action(show);
  remoteCommand(
    runs,
    'backfill <network> <node> <from> <to>',
    'Start a run of a pipeline for each partition in a range.',
  )
    .addHelpText('after', examples('millrace runs backfill nightly report 2026-03-01 2026-03-31'))
    .action(backfill);
  for (const [name, call, description] of ACTIONS)
    remoteCommand(runs, `${name} <id>`, description).action(async (id: string, flags: Flags) => {
      const { to } = await (await openHub(flags))[call](id);
      await print(`The run is ${to}.`);
    });
}
