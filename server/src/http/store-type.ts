import { MESSAGE_TYPES, type MessageTypeDefinition, MillraceError, quoted } from '@millrace/engine';
import { refuseBreaking } from '@millrace/telemetry';
import type { LoadedTenant } from '@millrace/tenants';
import type { Request, Response } from 'express';
import type { AuditNote } from './audit.ts';
import { requiredVersion } from './headers.ts';
import { answerStored, checkEntryName, refuseFaults } from './library.ts';
import type { Services } from './route.ts';

interface Call {
  services: Services;
  tenant: LoadedTenant;
  request: Request;
  response: Response;
  audit: AuditNote;
  query: { force?: boolean };
}

function checkTypeName(name: string): void {
  checkEntryName(name, 'message type');
  if (!MESSAGE_TYPES.includes(name)) return;
  throw new MillraceError('INVALID_NAME', `${quoted(name)} is a built-in message type.`, {
    fix: 'Choose another name.',
  });
}

/** The one way to store a message type, and so a contract. It is judged against the very version that it replaces. */
export async function storeType(
  { services, tenant, request, response, audit, query }: Call,
  name: string,
  revise: (current?: MessageTypeDefinition) => MessageTypeDefinition,
): Promise<{ version: number }> {
  checkTypeName(name);
  if (query.force) audit.add({ forced: 'true' });
  const judged = async (current?: MessageTypeDefinition): Promise<MessageTypeDefinition> => {
    const next = revise(current);
    const { errors } = await services.engine.tenant(tenant).examineType(name, next, next.sample);
    refuseFaults(
      'INVALID_TYPE',
      errors.map((problem) => ({ ...problem, path: problem.path.replace(/^body/, 'sample') })),
    );
    if (current && !query.force) refuseBreaking(name, current, next);
    return next;
  };
  const condition = { ifVersion: requiredVersion(request) };
  return answerStored(response, await services.tenants.libraries.types.revise(tenant, name, judged, condition));
}
