import { received } from '../external/received.ts';
import type { LogEntry } from '../model/wire.ts';
import type { Deployment, LiveEdge, LiveNode } from '../networks/deployment.ts';
import type { Tenant } from '../ports.ts';
import type { Plan } from '../store/commit.ts';
import type { TenantEvent } from '../store/events.ts';
import type { LaneView } from '../store/lanes.ts';
import type { Letter } from '../store/letters.ts';

const ANNOUNCED_STATES = new Set(['halted', 'waiting']);

export const letterEvents = (tenant: Tenant, network: string, letters: readonly Letter[]): TenantEvent[] =>
  letters
    .filter(({ envelope }) => !envelope.quiet)
    .map(({ from, to, envelope, failure, attempts }) => {
      const message = received(tenant, { ...envelope, source: from, attempt: Math.max(attempts, 1) });
      return { type: 'message.dead-lettered', data: { network, from, to, message, failure, attempts } };
    });

/** An edge is announced when it halts or begins to wait, and not for each retry after that. */
export function troubleEvents(
  { name: network, record }: Deployment,
  { from, to }: LiveEdge,
  before: LaneView['trouble'],
  trouble: NonNullable<Plan['input']>['trouble'],
): TenantEvent[] {
  const { value, context } = trouble?.snapshot ?? {};
  if (!value || value === before?.value || !ANNOUNCED_STATES.has(value)) return [];
  const place = { network, environment: record.file.environment, from: from.name, to: to.name };
  return [{ type: `edge.${value}`, data: { ...place, failure: context?.failure } }];
}

export const logEvents = ({ name: network }: Deployment, node: LiveNode, log: readonly LogEntry[]): TenantEvent[] =>
  log.map((entry) => ({ type: 'node.logged', data: { network, node: node.name, ...entry } }));
