import type { ReactNode } from 'react';
import { TextField } from '../ui/text-field.tsx';

export const PASSWORD_HINT = 'At least 12 characters.';

export const NewPassword = ({ value, onChange }: { value: string; onChange(value: string): void }): ReactNode => (
  <TextField
    label="New password"
    hint={PASSWORD_HINT}
    type="password"
    autoComplete="new-password"
    required
    value={value}
    onChange={onChange}
  />
);
