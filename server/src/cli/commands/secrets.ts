import type { Command } from 'commander';
import { examples, jsonOption } from '../flags.ts';
import { type ListFlags, printList } from '../lists.ts';
import { openTenant, type RemoteFlags, remoteCommand } from '../remote.ts';
import { readSecret } from '../secret-input.ts';
import { print } from '../terminal.ts';

async function listSecrets(flags: RemoteFlags & ListFlags): Promise<void> {
  await printList((await openTenant(flags)).secrets.list, flags, {
    SECRET: (secret) => secret.name,
    CHANGED: (secret) => secret.updatedAt,
  });
}

async function setSecret(name: string, flags: RemoteFlags): Promise<void> {
  const { secrets } = await openTenant(flags);
  await secrets.set(name, await readSecret('Value'));
  await print(`Stored secret://${name}`);
}

async function deleteSecret(name: string, flags: RemoteFlags): Promise<void> {
  await (await openTenant(flags)).secrets.delete(name);
  await print(`Deleted secret://${name}`);
}

export function registerSecrets(program: Command): void {
  const secrets = program
    .command('secrets')
    .description("List, set and delete a tenant's stored secrets.")
    .addHelpText('after', examples('millrace secrets set shop-token', 'millrace secrets set sftp-key < id_ed25519'));
  remoteCommand(secrets, 'list', 'List their names.').addOption(jsonOption()).action(listSecrets);
  remoteCommand(secrets, 'set <name>', 'Store a value from standard input, or from a prompt.').action(setSecret);
  remoteCommand(secrets, 'delete <name>', 'Delete one.').action(deleteSecret);
}
