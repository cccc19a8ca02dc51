import { MillraceError } from './errors.ts';

export const tenantSuspended = (): MillraceError =>
  new MillraceError('TENANT_SUSPENDED', 'The operator has suspended this tenant. Its messages are kept.', {
    kind: 'forbidden',
    fix: 'Ask the operator to resume it.',
  });

export const tenantDeleted = (): MillraceError =>
  new MillraceError('TENANT_NOT_FOUND', 'The tenant has been deleted.', {
    kind: 'not-found',
    fix: 'Ask the operator for a new one.',
  });
