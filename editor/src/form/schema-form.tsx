import type { ReactNode } from 'react';
import { type Form, FormContext } from './context.tsx';
import { SchemaField } from './schema-field.tsx';
import './form.css';

/** A form for any JSON Schema. It changes only what is edited, and shows as JSON whatever it has no control for. */
export const SchemaForm = ({ value, ...form }: Form & { value: unknown }): ReactNode => (
  <FormContext value={form}>
    <fieldset className="form" disabled={form.readOnly}>
      <SchemaField schema={form.schema} path={[]} label={form.schema.title ?? 'Settings'} value={value} />
    </fieldset>
  </FormContext>
);
