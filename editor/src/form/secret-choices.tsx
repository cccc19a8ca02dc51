import type { ReactNode } from 'react';
import { useHashLocation } from 'wouter/use-hash-location';
import { secretNames } from '../state/secrets.ts';
import { useCanWrite } from '../state/session.ts';
import { useLoad } from '../ui/use-load.ts';

/** The references to the tenant's stored secrets, for the `list` of an input. */
export function SecretChoices({ id }: { id: string }): ReactNode {
  const tenant = useHashLocation()[0].split('/')[1];
  const mayList = useCanWrite();
  const { data = [] } = useLoad(async () => (tenant && mayList ? secretNames(tenant) : []), [tenant, mayList]);
  return (
    <datalist id={id}>
      {data.map((name) => (
        <option key={name} value={`secret://${name}`} />
      ))}
    </datalist>
  );
}
