import { isRecord } from '@millrace/engine/model';
import { ArrowUp, ChevronDown, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { FieldPath } from '../state/edits.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Select } from '../ui/field.tsx';
import { type FieldProps, isWithin, Problems, useForm, useProblemsAt } from './context.tsx';
import { blankOf, branchesOf, dereference, fit, type Schema, tagsOf, titleOf, typesOf } from './schema.ts';
import { SchemaField } from './schema-field.tsx';
import { NameField } from './simple-fields.tsx';

/** A nested object with more optional fields than this offers the unset ones in a list. */
const MOST_OPTIONAL = 5;
/** A form with more fields than this starts with only its first few, and those that are required, set or at fault. */
const LONG_FORM = 12;
const FIRST_FEW = 9;

function Group({
  schema,
  path,
  label,
  value,
  item,
  shown,
  children,
}: FieldProps & { shown: FieldPath; children: ReactNode }): ReactNode {
  const { onChange } = useForm();
  const problems = <Problems problems={useProblemsAt(path, shown)} />;
  if (path.length === 0) {
    return (
      <>
        {problems}
        {children}
      </>
    );
  }
  return (
    <fieldset className="form-group">
      <legend>{label}</legend>
      {value !== undefined && !item && (
        <IconButton icon={Trash2} label={`Clear ${label}`} onClick={() => onChange(path, undefined)} />
      )}
      <p className="field-hint">{schema.description}</p>
      {problems}
      {children}
    </fieldset>
  );
}

export function ObjectField(props: FieldProps): ReactNode {
  const { schema, path, label } = props;
  const { properties = {}, required = [] } = schema;
  const value = isRecord(props.value) ? props.value : {};
  const [opened, setOpened] = useState<readonly string[]>([]);
  const known = Object.keys(properties).filter(
    (key) => !tagsOf(schema).some(([at, tag]) => at === key && value[at] === tag),
  );
  const { problems = [] } = useForm();
  const isNested = path.length > 0;
  const folds = isNested ? known.length - required.length > MOST_OPTIONAL : known.length > LONG_FORM;
  const isWanted = (key: string): boolean =>
    required.includes(key) ||
    opened.includes(key) ||
    key in value ||
    problems.some((problem) => isWithin(problem, [...path, key]));
  const folded = folds ? known.slice(isNested ? 0 : FIRST_FEW).filter((key) => !isWanted(key)) : [];
  const unknown = Object.keys(value).filter((key) => !Object.hasOwn(properties, key));
  const shown = [...known.filter((key) => !folded.includes(key)), ...unknown];
  const open = (key: string): void => setOpened([...new Set([...opened, key])]);
  return (
    <Group {...props} shown={shown}>
      {shown.map((key) => {
        const field = unknown.includes(key) ? { title: key } : (properties[key] ?? {});
        return (
          <div key={key} onFocusCapture={() => folds && open(key)}>
            <SchemaField schema={field} path={[...path, key]} label={titleOf(key, field)} value={value[key]} />
          </div>
        );
      })}
      {folded.length > 0 && !isNested && (
        <div className="field">
          <Button className="form-add" icon={ChevronDown} onClick={() => setOpened(known)}>
            More settings
          </Button>
          <p className="field-hint">{folded.map((key) => titleOf(key, properties[key] ?? {})).join(' · ')}</p>
        </div>
      )}
      {folded.length > 0 && isNested && (
        <Select aria-label={`Add a field to ${label}`} value="" onChange={({ target }) => open(target.value)}>
          <option value="">Add a field…</option>
          {folded.map((key) => (
            <option key={key} value={key}>
              {titleOf(key, properties[key] ?? {})}
            </option>
          ))}
        </Select>
      )}
    </Group>
  );
}

function AddButton({ label, schema, add }: { label: string; schema: Schema; add(value: unknown): void }): ReactNode {
  const form = useForm();
  const blank = schema.format === 'node' ? (form.targets?.[0] ?? '') : blankOf(dereference(schema, form.schema));
  return (
    <Button className="form-add" icon={Plus} aria-label={`Add to ${label}`} onClick={() => add(blank)}>
      Add
    </Button>
  );
}

export function ListField(props: FieldProps): ReactNode {
  const { schema, path, label } = props;
  const { onChange } = useForm();
  const items = (props.value ?? schema.default ?? []) as unknown[];
  const itemSchema = schema.items ?? {};
  const raise = (index: number): void => onChange(path, items.toSpliced(index - 1, 2, items[index], items[index - 1]));
  return (
    <Group {...props} shown={[...items.keys()]}>
      {[...items.entries()].map(([index, value]) => (
        <div key={index} className="form-item">
          <SchemaField item schema={itemSchema} path={[...path, index]} label={`${label} [${index}]`} value={value} />
          {index > 0 && (
            <IconButton icon={ArrowUp} label={`Move ${label} [${index}] up`} onClick={() => raise(index)} />
          )}
          <IconButton
            icon={Trash2}
            label={`Remove ${label} [${index}]`}
            onClick={() => onChange(path, items.toSpliced(index, 1))}
          />
        </div>
      ))}
      <AddButton label={label} schema={itemSchema} add={(blank) => onChange(path, [...items, blank])} />
    </Group>
  );
}

export function RecordField(props: FieldProps): ReactNode {
  const { schema, path, label } = props;
  const { onChange } = useForm();
  const entries = Object.entries(props.value ?? schema.default ?? {});
  const keys = entries.map(([key]) => key);
  const valueSchema = schema.additionalProperties as Schema;
  const put = (next: [string, unknown][]): void => onChange(path, Object.fromEntries(next));
  let count = keys.length + 1;
  while (keys.includes(`key${count}`)) count++;
  return (
    <Group {...props} shown={keys}>
      {[...entries.entries()].map(([index, [key, value]]) => (
        <div key={index} className="form-item form-entry">
          <NameField
            label="Key"
            value={key}
            faultOf={(text) => (keys.includes(text) ? 'Another entry has this key.' : undefined)}
            onChange={(text) => put(entries.with(index, [text, value]))}
          />
          <SchemaField item schema={valueSchema} path={[...path, key]} label={`Value of ${key}`} value={value} />
          <IconButton icon={Trash2} label={`Remove ${key}`} onClick={() => put(entries.toSpliced(index, 1))} />
        </div>
      ))}
      <AddButton label={label} schema={valueSchema} add={(blank) => put([...entries, [`key${count}`, blank]])} />
    </Group>
  );
}

const TYPE_NAMES: Record<string, string> = { string: 'Text', array: 'List', object: 'Fields', boolean: 'Yes or no' };

function branchName(branch: Schema): string {
  const [type = 'JSON'] = typesOf(branch);
  const name = branch.title ?? tagsOf(branch)[0]?.[1] ?? branch.const ?? branch.required?.join(', ');
  return String(name ?? TYPE_NAMES[type] ?? titleOf(type, {}));
}

export function UnionField(props: FieldProps): ReactNode {
  const { schema, path, label, value, item } = props;
  const form = useForm();
  const branches = branchesOf(schema).map((branch) => dereference(branch, form.schema));
  const [picked, setPicked] = useState(-1);
  const problems = useProblemsAt(path);
  const fits = branches.map((branch) => fit(branch, value));
  const best = Math.max(1, ...fits);
  const index = value === undefined || fits[picked] === best ? picked : fits.indexOf(best);
  const branch = branches[index];
  const pick = (next: number): void => {
    const chosen = branches[next];
    const blank = chosen && blankOf(chosen);
    const shared = Object.entries(isRecord(value) ? value : {}).filter(([key]) => chosen?.properties?.[key]);
    setPicked(next);
    form.onChange(path, isRecord(blank) ? { ...Object.fromEntries(shared), ...blank } : blank);
  };
  return (
    <div className="field">
      <div className="field">
        <span className="form-label">{label}</span>
        <Select aria-label={`Kind of ${label}`} value={index} onChange={({ target }) => pick(Number(target.value))}>
          <option value={-1} disabled={item}>
            {value === undefined || branch ? 'Not set' : 'Other'}
          </option>
          {[...branches.entries()].map(([at, each]) => (
            <option key={at} value={at}>
              {branchName(each)}
            </option>
          ))}
        </Select>
      </div>
      <p className="field-hint">{schema.description}</p>
      {branch || value !== undefined ? (
        <SchemaField {...props} item schema={branch ?? {}} label={branch ? branchName(branch) : label} />
      ) : (
        <Problems problems={problems} />
      )}
    </div>
  );
}
