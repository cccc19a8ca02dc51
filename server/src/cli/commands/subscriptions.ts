import type { SubscriptionEvent } from '@millrace/client';
import type { Command } from 'commander';
import { examples, jsonOption } from '../flags.ts';
import { type ListFlags, limitOption, printList } from '../lists.ts';
import { openTenant, type RemoteFlags, remoteCommand } from '../remote.ts';
import { readSecret } from '../secret-input.ts';
import { clipped, counted, print } from '../terminal.ts';

async function add(
  url: string,
  events: SubscriptionEvent[],
  flags: RemoteFlags & { environment?: string },
): Promise<void> {
  const { subscriptions } = await openTenant(flags);
  const secret = await readSecret('Signing secret');
  await print((await subscriptions.create({ url, events, environment: flags.environment, secret })).id);
}

async function list(flags: RemoteFlags & ListFlags): Promise<void> {
  await printList((await openTenant(flags)).subscriptions.list, flags, {
    ID: ({ id }) => id,
    URL: ({ url }) => clipped(url),
    EVENTS: ({ events }) => events.join(','),
    ENVIRONMENT: ({ environment }) => environment,
    STATE: ({ state }) => state,
    PENDING: ({ pending }) => pending,
    FAILED: ({ failed }) => failed,
    DROPPED: ({ dropped }) => dropped,
  });
}

async function log(id: string, flags: RemoteFlags & ListFlags): Promise<void> {
  const { subscriptions } = await openTenant(flags);
  await printList((page) => subscriptions.deliveries(id, page), flags, {
    AT: ({ at }) => at,
    RESULT: ({ delivered }) => (delivered ? 'delivered' : 'failed'),
    DETAIL: ({ detail }) => detail,
  });
}

async function retry(id: string, flags: RemoteFlags): Promise<void> {
  const { replayed } = await (await openTenant(flags)).subscriptions.retry(id);
  await print(`Trying now, with ${counted(replayed, 'failed event')} queued again.`);
}

async function remove(id: string, flags: RemoteFlags): Promise<void> {
  await (await openTenant(flags)).subscriptions.delete(id);
  await print(`Deleted ${id}.`);
}

export function registerSubscriptions(program: Command): void {
  const all = program
    .command('subscriptions')
    .description('Have state changes, breaches and halts posted to a URL.')
    .addHelpText('after', examples('millrace subscriptions add https://example.com/hook slo.breach slo.recovered'));
  remoteCommand(all, 'add <receiver> <events...>', 'Add one, with a secret from standard input or a prompt.')
    .option('--environment <name>', 'leave out the events of other environments')
    .action(add);
  remoteCommand(all, 'list', 'List them.').addOption(jsonOption()).action(list);
  remoteCommand(all, 'log <id>', 'Show the latest attempts.')
    .addOption(limitOption(20))
    .addOption(jsonOption())
    .action(log);
  remoteCommand(all, 'retry <id>', 'Try now, and queue again what ran out of attempts.').action(retry);
  remoteCommand(all, 'delete <id>', 'Delete one, with what it has yet to deliver.').action(remove);
}
