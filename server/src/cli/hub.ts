import type { HubClient } from '@millrace/client';
import type { Command } from 'commander';
import { openTenant, type RemoteFlags } from './remote.ts';

export const openHub = async (flags: RemoteFlags): Promise<HubClient> => (await openTenant(flags)).hub;

export const isoTime = (timestamp: number): string => new Date(timestamp).toISOString();

/** The filters that the hub's lists share. */
export const withScope = (command: Command): Command =>
  command
    .option('--environment <name>', 'only those of this environment')
    .option('--dataset <name>', 'only those of this dataset')
    .option('--pipeline <name>', 'only those of this pipeline')
    .option('--run-id <id>', 'only those with this runId');
