import { type ReactNode, useId, useState } from 'react';
import { Button } from '../ui/button.tsx';
import { Field, Select } from '../ui/field.tsx';
import { TextField } from '../ui/text-field.tsx';
import { usePlace } from './location.ts';

const MOST_SUGGESTIONS = 200;

/** A row of controls that keep their values in the URL. */
export function FilterBar({ children }: { children: ReactNode }): ReactNode {
  const { filters, setFilters } = usePlace();
  const names = Object.keys(filters);
  return (
    <search className="filter-bar">
      {children}
      <Button
        variant="ghost"
        disabled={names.length === 0}
        onClick={() => setFilters(Object.fromEntries(names.map((name) => [name, ''])))}
      >
        Clear
      </Button>
    </search>
  );
}

interface TextFilterProps {
  name: string;
  label: string;
  suggestions?: readonly (string | undefined)[];
}

/** It applies on Enter, on leaving it, and when a suggestion is picked. */
export function TextFilter({ name, label, suggestions = [] }: TextFilterProps): ReactNode {
  const { filters, setFilters } = usePlace();
  const [typed, setTyped] = useState<string>();
  const list = useId();
  const applied = filters[name] ?? '';
  const apply = (value = applied): void => {
    setTyped(undefined);
    if (value !== applied) setFilters({ [name]: value });
  };
  return (
    <>
      <TextField
        label={label}
        list={list}
        placeholder="Any"
        value={typed ?? applied}
        onInput={({ nativeEvent, currentTarget: { value } }) => {
          const { inputType = 'insertReplacementText' } = nativeEvent as Partial<InputEvent>;
          if (inputType === 'insertReplacementText') apply(value);
          else setTyped(value);
        }}
        onBlur={() => apply(typed)}
        onKeyDown={({ key }) => key === 'Enter' && apply(typed)}
      />
      <datalist id={list}>
        {[...new Set(suggestions)].slice(0, MOST_SUGGESTIONS).map((each) => each && <option key={each} value={each} />)}
      </datalist>
    </>
  );
}

interface TextFiltersProps<Name extends string> {
  fields: readonly (readonly [name: Name, label: string])[];
  /** Their values are the suggestions. */
  items?: readonly Partial<Record<Name, string>>[];
}

export const TextFilters = <Name extends string>({ fields, items }: TextFiltersProps<Name>): ReactNode =>
  fields.map(([name, label]) => (
    <TextFilter key={name} name={name} label={label} suggestions={items?.map((item) => item[name])} />
  ));

interface ChoiceFilterProps {
  name: string;
  label: string;
  choices: readonly (readonly [value: string, title: string])[];
  /** What holds while the URL names none. */
  fallback?: string;
}

export function ChoiceFilter({ name, label, choices, fallback = '' }: ChoiceFilterProps): ReactNode {
  const { filters, setFilters } = usePlace();
  return (
    <Field label={label}>
      {(props) => (
        <Select
          {...props}
          value={filters[name] ?? fallback}
          onChange={({ target }) => setFilters({ [name]: target.value })}
        >
          {choices.map(([value, title]) => (
            <option key={value} value={value}>
              {title}
            </option>
          ))}
        </Select>
      )}
    </Field>
  );
}
