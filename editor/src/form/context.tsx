import { pathText } from '@millrace/engine/model';
import { createContext, type ReactNode, useContext, useState } from 'react';
import type { FieldPath } from '../state/edits.ts';
import type { Schema } from './schema.ts';

/** `field` reads like `retry.delay` or `bits[0].path`, and is empty for the form as a whole. */
export interface FormProblem {
  field: string;
  detail: string;
  fix?: string;
  codeLine?: number;
}

export interface Form {
  schema: Schema;
  problems?: readonly FormProblem[];
  /** The choices of a field with `format: node`. */
  targets?: readonly string[];
  /** The choices of a field with `format: source-node`. */
  sources?: readonly string[];
  readOnly?: boolean;
  /** `undefined` removes the field, as in `setIn`. */
  onChange(path: FieldPath, value: unknown): void;
}

export interface FieldProps {
  schema: Schema;
  path: FieldPath;
  label: string;
  value: unknown;
  /** An item of a list or a record: emptying it does not remove it. */
  item?: boolean;
}

export const FormContext = createContext<Form>({ schema: {}, onChange: () => {} });
export const useForm = (): Form => useContext(FormContext);

export function isWithin({ field }: FormProblem, path: FieldPath): boolean {
  const start = pathText(path);
  return start === '' || field === start || field.startsWith(`${start}.`) || field.startsWith(`${start}[`);
}

/** The problems at or under `path`, but for those that the `shown` children display themselves. */
export function useProblemsAt(path: FieldPath, shown: FieldPath = []): FormProblem[] {
  const { problems = [] } = useForm();
  return problems.filter((each) => isWithin(each, path) && !shown.some((key) => isWithin(each, [...path, key])));
}

export const sentences = (problems: readonly FormProblem[]): string =>
  problems
    .map(({ detail, fix = '', codeLine }) => `${codeLine ? `Line ${codeLine}: ` : ''}${detail} ${fix}`.trim())
    .join('\n');

export const Problems = ({ problems }: { problems: readonly FormProblem[] }): ReactNode => (
  <p className="field-error" aria-live="polite">
    {sentences(problems)}
  </p>
);

/** Keeps text as it was typed, such as `1.`, for as long as the value is the one that the typing gave. */
export function useTyped(value: unknown, written: string): [string, (text: string, value: unknown) => void] {
  const [typed, setTyped] = useState<{ text: string; value: unknown }>();
  if (typed && typed.value !== value) setTyped(undefined);
  return [typed?.text ?? written, (text, next) => setTyped({ text, value: next })];
}
