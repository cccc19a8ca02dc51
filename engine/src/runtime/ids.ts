import { hash, randomUUID } from 'node:crypto';

/** The same whenever the same output of the same input takes the same edge, so that sinks can spot a repeat. */
export const messageId = (causeId: string, edgeUid: string, index: number): string =>
  hash('sha256', `${causeId} ${edgeUid} ${index}`, 'base64url').slice(0, 22);

/** Names messages that began together: the time, then 60 random bits. */
export function newOrigin(): string {
  const random = randomUUID();
  return `${Date.now().toString(36)}${random.slice(0, 3)}${random.slice(-12)}`;
}

export const trackingId = (origin: string, offset: number): string => `${origin}-${offset}`;
