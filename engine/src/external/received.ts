import type { Message } from '../model/message.ts';
import type { ReceivedMessage } from '../model/wire.ts';
import type { Tenant } from '../ports.ts';

/** A message as it is shown outside. */
export function received(tenant: Tenant, message: Message): ReceivedMessage {
  const { id, trackingId, source, type, group, attributes, attempt, body } = message;
  const parents = message.parents as string[];
  if (typeof body === 'string') return { id, trackingId, parents, source, type, group, attributes, attempt, body };
  const bulk = { url: `/v1/tenants/${tenant.name}/bulk/${body.id}`, bytes: body.bytes, sha256: body.sha256 };
  return { id, trackingId, parents, source, type, group, attributes, attempt, bulk };
}
