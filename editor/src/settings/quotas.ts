import type { Quota } from '@millrace/engine/wire';
import { formatBytes } from '../ui/format.ts';

export interface QuotaRow {
  name: keyof Quota;
  title: string;
  hint: string;
}

export const QUOTAS: readonly QuotaRow[] = [
  { name: 'queuedBytes', title: 'Queued messages', hint: 'Backlogs, dead letters and idempotency keys' },
  { name: 'bulkBytes', title: 'Bulk storage', hint: 'Bodies over 256 KiB' },
  { name: 'tableBytes', title: 'Table', hint: 'What functions have stored' },
  { name: 'telemetryBytes', title: 'Telemetry', hint: 'Runs, traces and metrics; the oldest make room' },
  { name: 'nodes', title: 'Nodes', hint: 'In all networks together' },
  { name: 'requestsPerSecond', title: 'Requests a second', hint: 'On each server' },
  { name: 'sandboxBytes', title: 'Function memory', hint: 'For each function' },
];

export const isSize = (name: keyof Quota): boolean => name.endsWith('Bytes');

export const formatAmount = (name: keyof Quota, amount: number): string =>
  isSize(name) ? formatBytes(amount) : amount.toLocaleString('en');
