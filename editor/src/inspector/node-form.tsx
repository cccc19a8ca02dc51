import type { NodeFile } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import { useShallow } from 'zustand/shallow';
import type { FormProblem } from '../form/context.tsx';
import type { Schema } from '../form/schema.ts';
import { SchemaForm } from '../form/schema-form.tsx';
import { editDrawn, useDraft } from '../state/draft.ts';
import { type FieldPath, setNodeField } from '../state/edits.ts';
import { useCanWrite } from '../state/session.ts';

export interface NodeProps {
  name: string;
  node: NodeFile;
}

/** The nodes that this one has an edge to. */
export const useTargets = (name: string): string[] =>
  useDraft(useShallow(({ drawn }) => (drawn.edges ?? []).filter(({ from }) => from === name).map(({ to }) => to)));

export const useSources = (name: string): string[] =>
  useDraft(useShallow(({ drawn }) => (drawn.edges ?? []).filter(({ to }) => to === name).map(({ from }) => from)));

/** A form for those of a node's fields that it `owns`. It leaves the others as they are. */
export function NodeForm({
  name,
  node,
  schema,
  problems,
  owns,
}: NodeProps & { schema: Schema; problems: readonly FormProblem[]; owns(field: string): boolean }): ReactNode {
  const entries = Object.entries(node);
  const onChange = (path: FieldPath, value: unknown): void => {
    const others = Object.fromEntries(entries.filter(([field]) => !owns(field)));
    const next = path.length > 0 ? value : { ...(value as object), ...others };
    // Choosing a named function takes the place of the node's own code.
    const dropsCode = path.length === 1 && path[0] === 'function' && value !== undefined;
    editDrawn(
      (file) => setNodeField(dropsCode ? setNodeField(file, name, ['code'], undefined) : file, name, path, next),
      [name, ...path].join('.'),
    );
  };
  const properties =
    schema.properties && Object.fromEntries(Object.entries(schema.properties).filter(([field]) => owns(field)));
  return (
    <SchemaForm
      schema={{ ...schema, properties }}
      value={Object.fromEntries(entries.filter(([field]) => owns(field)))}
      problems={problems.filter(({ field }) => owns(field.replace(/[.[].*/s, '')))}
      targets={useTargets(name)}
      sources={useSources(name)}
      readOnly={!useCanWrite()}
      onChange={onChange}
    />
  );
}
