import type { Role } from '@millrace/engine/wire';
import { type ReactNode, useState } from 'react';
import { client } from '../state/session.ts';
import { ActionDialog } from '../ui/action-form.tsx';
import { Field, Select } from '../ui/field.tsx';
import { plural } from '../ui/format.ts';
import { ShownOnce } from '../ui/shown-once.tsx';
import { TextField } from '../ui/text-field.tsx';
import { ROLES, RoleOptions } from './roles.tsx';

const DAY_MS = 86_400_000;
const LIVES_IN_DAYS = [1, 7, 30, 90, 365];

export function KeyDialog({ tenant, onClose }: { tenant: string; onClose(): void }): ReactNode {
  const [name, setName] = useState('');
  const [scope, setScope] = useState<Role | 'node'>('user');
  const [network, setNetwork] = useState('');
  const [node, setNode] = useState('');
  const [days, setDays] = useState(0);
  const [key, setKey] = useState<string>();
  if (key)
    return <ShownOnce title="The new key" note="Keep it somewhere safe." noun="key" text={key} onClose={onClose} />;
  const submit = async (): Promise<void> => {
    const grant = scope === 'node' ? { network: network.trim(), node: node.trim() } : { role: scope };
    const expiresAt = days > 0 ? new Date(Date.now() + days * DAY_MS).toISOString() : undefined;
    setKey((await client.tenant(tenant).keys.create({ ...grant, name, expiresAt })).key);
  };
  return (
    <ActionDialog title="New key" action="Create" submit={submit} onClose={onClose}>
      <TextField
        label="Name"
        hint="What it is for. The audit log shows this."
        required
        maxLength={100}
        value={name}
        onChange={setName}
      />
      <Field
        label="Scope"
        hint={scope === 'node' ? 'Sends and receives as that node, and nothing else.' : ROLES[scope].may}
      >
        {(props) => (
          <Select {...props} value={scope} onChange={({ target }) => setScope(target.value as Role | 'node')}>
            <option value="node">One External node</option>
            <RoleOptions />
          </Select>
        )}
      </Field>
      {scope === 'node' && (
        <>
          <TextField label="Network" required value={network} onChange={setNetwork} />
          <TextField label="Node" required value={node} onChange={setNode} />
        </>
      )}
      <Field label="Expires">
        {(props) => (
          <Select {...props} value={days} onChange={({ target }) => setDays(Number(target.value))}>
            <option value={0}>Never</option>
            {LIVES_IN_DAYS.map((life) => (
              <option key={life} value={life}>
                In {plural(life, 'day')}
              </option>
            ))}
          </Select>
        )}
      </Field>
    </ActionDialog>
  );
}
