import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { setIn } from '../state/edits.ts';
import { Button } from '../ui/button.tsx';
import { CodeField } from './code-field.tsx';
import { type FieldProps, FormContext, useForm } from './context.tsx';
import { ListField, ObjectField, RecordField, UnionField } from './group-fields.tsx';
import { blankOf, dereference, kindOf } from './schema.ts';
import { ChoiceField, JsonField, ScalarField } from './simple-fields.tsx';

export function SchemaField(props: FieldProps): ReactNode {
  const form = useForm();
  const { path, label, value } = props;
  const schema = dereference(props.schema, form.schema);
  const kind = kindOf(schema, value);
  // A schema may refer to itself, so such an object unfolds only when asked.
  if (props.schema.$ref && kind === 'object' && value === undefined) {
    return (
      <Button className="form-add" icon={Plus} onClick={() => form.onChange(path, blankOf(schema))}>
        Add {label}
      </Button>
    );
  }
  const Control = {
    choice: ChoiceField,
    scalar: ScalarField,
    code: CodeField,
    list: ListField,
    object: ObjectField,
    record: RecordField,
    union: UnionField,
    json: JsonField,
  }[kind];
  // A list or a record shows its default, so editing one item must store the others too.
  const showsDefault = value === undefined && schema.default !== undefined && (kind === 'list' || kind === 'record');
  const onChange: typeof form.onChange = (at, next) =>
    form.onChange(path, setIn(schema.default, at.slice(path.length), next));
  return (
    <FormContext value={showsDefault ? { ...form, onChange } : form}>
      <Control {...props} schema={schema} />
    </FormContext>
  );
}
