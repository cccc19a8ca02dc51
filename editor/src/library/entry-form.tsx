import { MillraceError } from '@millrace/client';
import { messageOf } from '@millrace/engine/model';
import { type ReactNode, useState } from 'react';
import type { FormProblem } from '../form/context.tsx';
import type { Schema } from '../form/schema.ts';
import { SchemaForm } from '../form/schema-form.tsx';
import { setIn } from '../state/edits.ts';
import { explain, useCanWrite } from '../state/session.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/states.tsx';
import { useAction } from '../ui/use-load.ts';
import './library.css';

/** A fault that the page finds for itself, shaped as the server would give it. */
export const faultAt = (path: string, detail: string, fix: string): MillraceError =>
  new MillraceError({ status: 422, code: 'INVALID_REQUEST', detail, fix, errors: [{ path, detail, fix }] });

export function parseField<Value>(path: string, text: string): Value {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw faultAt(path, `This is not JSON: ${messageOf(error)}.`, 'Put text and keys in double quotes.');
  }
}

function problemsOf(error: unknown): FormProblem[] {
  const errors = error instanceof MillraceError ? (error.errors ?? []) : [];
  return errors.map(({ path, detail, ...rest }) => {
    const field = path.replace(/[.[].*/s, '');
    return { ...rest, field, detail: field === path ? detail : `At ${path}: ${detail}` };
  });
}

/** A form with a Save button. What `save` is refused for is shown at the field that it concerns. */
export function EntryForm<Fields extends object>({
  schema,
  initial,
  save,
  action = 'Save',
}: {
  schema: Schema;
  initial: Fields;
  save(fields: Fields): Promise<void>;
  action?: string;
}): ReactNode {
  const [fields, setFields] = useState(initial);
  const [error, setError] = useState<unknown>();
  const { busy, run } = useAction(setError);
  const canWrite = useCanWrite();
  const problems = problemsOf(error);
  const submit = (): void => {
    setError(undefined);
    run(() => save(fields));
  };
  return (
    <div className="stack entry-form">
      <SchemaForm
        schema={schema}
        value={fields}
        problems={problems}
        readOnly={!canWrite}
        onChange={(path, value) => setFields((before) => setIn(before, path, value) as Fields)}
      />
      {canWrite && (
        <div className="row entry-actions">
          <Button variant="primary" busy={busy} onClick={submit}>
            {action}
          </Button>
          {error !== undefined && (
            <Notice tone="danger">
              {problems[0] ? `Not saved: correct the ${problems[0].field}.` : explain(error)}
            </Notice>
          )}
        </div>
      )}
    </div>
  );
}
