import type { LogEntry } from '@millrace/client';
import type { Command } from 'commander';
import { examples, jsonOption, positiveNumber } from '../flags.ts';
import { firstItems, type ListFlags, limitOption, printList } from '../lists.ts';
import { preview } from '../outputs.ts';
import { openNetwork, type RemoteFlags, remoteCommand } from '../remote.ts';
import { notice, print, printJson } from '../terminal.ts';

const POLL_MS = 20_000;

type Flags = RemoteFlags & ListFlags;

async function peek(network: string, from: string, to: string, flags: Flags): Promise<void> {
  await printList((await openNetwork(flags, network)).edge(from, to).peek, flags, {
    'TRACKING ID': (message) => message.trackingId,
    TYPE: (message) => message.type,
    GROUP: (message) => message.group ?? '-',
    BODY: preview,
  });
}

async function tail(network: string, from: string, to: string, flags: Flags & { count?: number }): Promise<void> {
  const edge = (await openNetwork(flags, network)).edge(from, to);
  let { cursor } = await edge.tail();
  notice(`Watching ${from} → ${to}.`);
  for (let left = flags.count ?? Number.POSITIVE_INFINITY; left > 0; ) {
    const seen = await edge.tail({ cursor, waitMs: POLL_MS });
    if (seen.gap) notice('Some messages passed too quickly to be shown.');
    for (const message of seen.messages.slice(0, left)) {
      await (flags.json ? printJson(message) : print(`${message.trackingId}  ${message.body ?? preview(message)}`));
    }
    left -= seen.messages.length;
    cursor = seen.cursor;
  }
}

async function logs(network: string, node: string, flags: Flags): Promise<void> {
  const entries: LogEntry[] = [];
  const list = (await openNetwork(flags, network)).node(node).logs;
  for await (const entry of firstItems(list, flags.limit)) entries.push(entry);
  for (const entry of entries.reverse()) {
    await (flags.json ? printJson(entry) : print(`${entry.at}  ${entry.level.padEnd(5)}  ${entry.text}`));
  }
}

export function registerInspect(program: Command): void {
  remoteCommand(program, 'peek <network> <from> <to>', "List an edge's backlog without taking it.")
    .addOption(limitOption(20))
    .addOption(jsonOption())
    .addHelpText('after', examples('millrace peek orders triage review --limit 5'))
    .action(peek);
  remoteCommand(program, 'tail <network> <from> <to>', 'Watch the messages that enter an edge, without taking them.')
    .option('--count <count>', 'end after this many', positiveNumber)
    .addOption(jsonOption())
    .addHelpText('after', examples('millrace tail orders price triage'))
    .action(tail);
  remoteCommand(program, 'logs <network> <node>', "Print the end of a node's log.")
    .addOption(limitOption(100))
    .addOption(jsonOption())
    .addHelpText('after', examples('millrace logs orders price --limit 20'))
    .action(logs);
}
