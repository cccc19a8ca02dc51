import { MillraceError } from '@millrace/engine';
import { findTool, installLine, installTool } from '../../../../scripts/tools.js';

/** The path of `redis-server` or `valkey-server`. */
export function redisProgram(install: boolean): string {
  const program = findTool('redis') ?? (install ? installTool('redis') : undefined);
  if (program) return program;
  const line = install ? undefined : installLine('redis');
  throw new MillraceError('REDIS_NOT_INSTALLED', 'Neither redis-server nor valkey-server is installed.', {
    fix: line
      ? `Use \`millrace start --install-redis\`, or run: ${line}`
      : 'Install Redis 7 or later, or Valkey, so that it is on PATH; or use a running one with --redis.',
  });
}
