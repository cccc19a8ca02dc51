import { edgeSchema } from '@millrace/engine/model';
import type { ReactNode } from 'react';
import type { Schema } from '../form/schema.ts';
import { SchemaForm } from '../form/schema-form.tsx';
import { edit, useDraft } from '../state/draft.ts';
import { type Ends, edgeKey, edgeOf, setEdgeField } from '../state/edits.ts';
import { useEdgeProblems } from '../state/problems.ts';
import { useCanWrite } from '../state/session.ts';

const SCHEMA = edgeSchema
  .omit({ from: true, to: true })
  .toJSONSchema({ io: 'input', unrepresentable: 'any' }) as Schema;

export function EdgeSettings(ends: Ends): ReactNode {
  const { from: _from, to: _to, ...settings } = useDraft(({ file }) => edgeOf(file, ends)) ?? ends;
  return (
    <SchemaForm
      schema={SCHEMA}
      value={settings}
      problems={useEdgeProblems(ends)}
      readOnly={!useCanWrite()}
      onChange={(path, value) =>
        edit((file) => setEdgeField(file, ends, path, value), [edgeKey(ends), ...path].join('.'))
      }
    />
  );
}
