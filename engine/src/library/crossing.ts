import { MillraceError, Outage } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import type { Message } from '../model/message.ts';
import type { LiveNode } from '../networks/deployment.ts';
import type { Scope } from '../scope.ts';

/** What an auditor throws is its own tenant's, and could hold its config. */
const forTheSender = (error: Error): Error =>
  error instanceof Outage || (error instanceof MillraceError && error.code !== 'AUDITOR_FAILED')
    ? error
    : new MillraceError('AUDITOR_FAILED', "The receiving tenant's auditor failed on this message.", {
        fix: "Ask that tenant's owner to check the body against the type that its link-in node sends.",
      });

/** The first few of another tenant's messages, with the auditor's attributes. It throws if the very first is refused. */
export async function inspectCrossing(
  receiver: Scope,
  node: LiveNode,
  messages: readonly Message[],
): Promise<readonly Message[]> {
  const inspector = receiver.inspectors.of(node.sends);
  if (!inspector) return messages;
  const stopAt = performance.now() + LIMITS.sliceMs;
  const { results, error } = await inspector.inspect(
    messages.map((message) => ({ ...message, source: node.name, attempt: 1 })),
    (done) => done > 0 && performance.now() > stopAt,
  );
  if (error && results.length === 0) throw forTheSender(error);
  return results.map((attributes, index) => ({ ...(messages[index] as Message), attributes }));
}
