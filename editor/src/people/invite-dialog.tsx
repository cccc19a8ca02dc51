import type { Role } from '@millrace/engine/wire';
import { type ReactNode, useState } from 'react';
import { client } from '../state/session.ts';
import { ActionDialog } from '../ui/action-form.tsx';
import { Field, Select } from '../ui/field.tsx';
import { ShownOnce } from '../ui/shown-once.tsx';
import { TextField } from '../ui/text-field.tsx';
import { ROLES, RoleOptions } from './roles.tsx';

export function InviteDialog({ tenant, onClose }: { tenant: string; onClose(): void }): ReactNode {
  const [email, setEmail] = useState('');
  const [role, setRole] = useState<Role>('user');
  const [url, setUrl] = useState<string>();
  if (url) {
    const note = `Give it to ${email} and no one else. It works once, within seven days.`;
    return <ShownOnce title="The invitation's link" note={note} noun="link" text={url} onClose={onClose} />;
  }
  const submit = async (): Promise<void> =>
    setUrl((await client.tenant(tenant).invitations.create({ email, role })).url);
  return (
    <ActionDialog title="Invite a person" action="Make a link" submit={submit} onClose={onClose}>
      <TextField
        label="Email"
        hint="They sign in with it. No mail is sent."
        type="email"
        required
        value={email}
        onChange={setEmail}
      />
      <Field label="Role" hint={ROLES[role].may}>
        {(props) => (
          <Select {...props} value={role} onChange={({ target }) => setRole(target.value as Role)}>
            <RoleOptions />
          </Select>
        )}
      </Field>
    </ActionDialog>
  );
}
