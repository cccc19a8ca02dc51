import { resolve } from 'node:path';
import type { Command } from 'commander';
import { backUp } from '../backup/backup.ts';
import { bulkEntries, entryFor, type Manifest } from '../backup/manifest.ts';
import { verifyBackup } from '../backup/reader.ts';
import { restoreBackup } from '../backup/restore.ts';
import { KEY_FILES } from '../host/keys.ts';
import type { StorageOptions } from '../host/storage.ts';
import { flag, keysFromEnvironment, parseText, storageFlags } from './server-flags.ts';
import { plainLog as log } from './terminal.ts';

const BACKUP_HELP = `
Give it the same --data, --redis and --bulk as the server. Keys in the data folder go into
the backup unless you give --no-keys; keys set in the environment never do.

Examples:
  millrace backup backups/monday
  millrace backup backups/monday --data /var/lib/millrace --no-keys`;

const RESTORE_HELP = `
The data folder, Redis and bulk storage must be empty. They need not be of the kind that
was backed up. Afterwards, run \`millrace start\` with the same --data, --redis and --bulk.

Examples:
  millrace restore backups/monday --data /var/lib/millrace
  millrace restore backups/monday --check`;

const holds = (manifest: Manifest, key: keyof typeof KEY_FILES): boolean =>
  entryFor(manifest, KEY_FILES[key]) !== undefined;

function contents(manifest: Manifest): string {
  const megabytes = manifest.files.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6;
  const files = bulkEntries(manifest).length;
  const bulk = `${files} bulk file${files === 1 ? '' : 's'}`;
  return `${manifest.redis.version} as of ${manifest.takenAt}, and ${bulk} (${megabytes.toFixed(1)} MB in all)`;
}

function keysInBackup(manifest: Manifest): string {
  const master = holds(manifest, 'masterKey')
    ? 'The master key IS in this backup: whoever can read the backup can read every message.'
    : 'The master key is NOT in this backup, and the backup is useless without it. Keep a copy of it elsewhere.';
  return `${master}\nThe admin key is ${holds(manifest, 'adminKey') ? '' : 'not '}in this backup.`;
}

function keysAfterRestore(manifest: Manifest, isMasterKeySet: boolean): string {
  const absent = isMasterKeySet
    ? 'MILLRACE_MASTER_KEY is the right one: start the server with it too.'
    : 'Set MILLRACE_MASTER_KEY to it before you start the server.';
  return [
    holds(manifest, 'masterKey') ? 'The master key is restored.' : `The master key is NOT in this backup. ${absent}`,
    holds(manifest, 'adminKey')
      ? 'The admin key is restored.'
      : 'The admin key is not in this backup. The server makes a new one unless MILLRACE_ADMIN_KEY is set.',
  ].join('\n');
}

async function backup(folder: string, flags: StorageOptions & { keys: boolean }): Promise<void> {
  const options = { ...flags, ...keysFromEnvironment(), data: resolve(flags.data), log };
  const manifest = await backUp(resolve(folder), options);
  console.log(`Backed up to ${folder}: ${contents(manifest)}.\n${keysInBackup(manifest)}`);
}

async function restore(folder: string, flags: StorageOptions & { check?: boolean }): Promise<void> {
  if (flags.check) {
    const manifest = await verifyBackup(resolve(folder));
    console.log(`${folder} is whole: ${contents(manifest)}.\n${keysInBackup(manifest)}`);
    return;
  }
  const { masterKey } = keysFromEnvironment();
  const manifest = await restoreBackup(resolve(folder), { ...flags, masterKey, data: resolve(flags.data), log });
  console.log(`Restored ${contents(manifest)}.\n${keysAfterRestore(manifest, masterKey !== undefined)}`);
}

export function registerBackup(program: Command): void {
  const command = (name: string, description: string, folder: string): Command =>
    storageFlags().reduce(
      (made, option) => made.addOption(option),
      program.command(name).description(description).argument('<folder>', folder, parseText),
    );
  command('backup', "Copy all of a server's data into a folder, while it runs.", 'a new or empty folder')
    .option('--no-keys', 'leave the master key and the admin key out')
    .option('--skip-own-redis', 'go ahead without the state of tenants that have a Redis of their own')
    .addHelpText('after', BACKUP_HELP)
    .action(backup);
  command('restore', 'Put a backup into an empty data folder, Redis and bulk storage.', 'what `millrace backup` wrote')
    .addOption(flag('--install-redis', "install Redis with this machine's package manager if it is missing"))
    .option('--check', "only check the backup's files against their checksums")
    .addHelpText('after', RESTORE_HELP)
    .action(restore);
}
