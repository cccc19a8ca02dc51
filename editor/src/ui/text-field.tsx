import type { ComponentProps, ReactNode } from 'react';
import { Field, Input } from './field.tsx';

type Props = Omit<ComponentProps<'input'>, 'onChange'> & {
  label: string;
  hint?: ReactNode;
  error?: ReactNode;
  onChange?(value: string): void;
};

export const TextField = ({ label, hint, error, onChange, ...input }: Props): ReactNode => (
  <Field label={label} hint={hint} error={error}>
    {(props) => <Input {...props} {...input} onChange={({ target }) => onChange?.(target.value)} />}
  </Field>
);
