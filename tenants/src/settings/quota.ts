import type { Quota } from '@millrace/engine';

const GIB = 1024 ** 3;

export const DEFAULT_QUOTA: Quota = {
  queuedBytes: 2 * GIB,
  bulkBytes: 100 * GIB,
  tableBytes: GIB,
  telemetryBytes: 2 * GIB,
  nodes: 10_000,
  requestsPerSecond: 0,
  sandboxBytes: GIB / 4,
};
