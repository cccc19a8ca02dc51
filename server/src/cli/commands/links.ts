import type { LinkDirection } from '@millrace/client';
import { Argument, type Command } from 'commander';
import { examples, jsonOption } from '../flags.ts';
import { type ListFlags, printList } from '../lists.ts';
import { openTenant, type RemoteFlags, remoteCommand } from '../remote.ts';
import { print } from '../terminal.ts';

async function list(flags: RemoteFlags & ListFlags): Promise<void> {
  await printList((await openTenant(flags)).links.list, flags, {
    DIRECTION: ({ direction }) => direction,
    TENANT: ({ tenant }) => tenant,
    STATE: ({ state }) => state,
    AGREED: ({ createdAt }) => createdAt,
  });
}

async function allow(direction: LinkDirection, peer: string, flags: RemoteFlags): Promise<void> {
  const { state } = await (await openTenant(flags)).links.allow(direction, peer);
  await print(
    `The link ${direction} ${peer} ${state === 'active' ? 'is active' : 'waits for its owner to agree too'}.`,
  );
}

async function withdraw(direction: LinkDirection, peer: string, flags: RemoteFlags): Promise<void> {
  await (await openTenant(flags)).links.withdraw(direction, peer);
  await print(`Withdrew from the link ${direction} ${peer}.`);
}

const withEnds = (command: Command): Command =>
  command
    .addArgument(new Argument('<direction>', 'to: you send; from: you receive').choices(['to', 'from']))
    .argument('<other>', "the other tenant's name");

export function registerLinks(program: Command): void {
  const links = program
    .command('links')
    .description('Agree to exchange messages with another tenant, or withdraw.')
    .addHelpText('after', examples('millrace links allow to warehouse', 'millrace links withdraw from shop'));
  remoteCommand(links, 'list', 'List the links that this tenant has agreed to.').addOption(jsonOption()).action(list);
  withEnds(remoteCommand(links, 'allow', "Give this tenant's consent, as its owner.")).action(allow);
  withEnds(remoteCommand(links, 'withdraw', 'Take it back. Messages then wait with the sender.')).action(withdraw);
}
