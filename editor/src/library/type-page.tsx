import { MillraceError, type VersionCondition } from '@millrace/client';
import type { JsonSchema, MessageType, MessageTypeDefinition, QualityThresholds } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import type { Schema } from '../form/schema.ts';
import { SectionHeader } from '../settings/section-header.tsx';
import { client } from '../state/session.ts';
import { confirm } from '../ui/dialog.tsx';
import { Loaded } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';
import { EntryForm, parseField } from './entry-form.tsx';
import { DESCRIPTION_FIELD, NAME_FIELD, NEW, store, useShelfPath } from './shelf.tsx';
import { TryBody, TypeVersions } from './type-aside.tsx';

type Fields = Partial<Omit<MessageType, 'schema' | 'quality'>> & { schema?: string; quality?: string };

const code = (language: string, description: string): Schema => ({
  type: 'string',
  format: 'code',
  language,
  description,
});

const FIELDS: Record<string, Schema> = {
  ...DESCRIPTION_FIELD,
  schema: code('json', 'A JSON Schema: draft 2020-12, or 2019-09 or 7 if $schema says so.'),
  enforce: { type: 'boolean', default: false, description: 'Refuse bodies that do not fit the schema.' },
  sample: code('json', 'A body of this type. It must fit the schema.'),
  auditor: code('javascript', 'Picks attributes, as in: export default (message) => ({ order: message.json().id })'),
  quality: code('json', 'The least scores of its quality results, as in: {"minScore": 0.99}'),
};

/** Edits a type, starting from its current version or an earlier one. Saving always makes the next. */
export function TypePage({ tenant, name, version }: { tenant: string; name: string; version?: number }): ReactNode {
  const { types } = client.tenant(tenant);
  const { base, go } = useShelfPath();
  const isNew = name === NEW;
  const load = useLoad<{ shown: Partial<MessageType>; current?: MessageType }>(async () => {
    if (isNew) return { shown: {} };
    const current = await types.get(name);
    return { current, shown: version ? await types.get(name, version) : current };
  }, [tenant, name, version]);

  const set = (
    chosen: string,
    definition: MessageTypeDefinition,
    condition?: VersionCondition,
  ): Promise<{ version: number }> =>
    types.set(chosen, definition, condition).catch(async (error: unknown) => {
      if (!(error instanceof MillraceError) || error.code !== 'BREAKING_CHANGE') throw error;
      const question = { title: 'Save a breaking change?', body: error.message, action: 'Save anyway', danger: true };
      if (!(await confirm(question))) throw error;
      return types.set(chosen, definition, { ...condition, force: true });
    });
  const save = async ({ name: chosen = isNew ? '' : name, schema, quality, ...rest }: Fields): Promise<void> => {
    const definition = {
      ...rest,
      schema: schema?.trim() ? parseField<JsonSchema>('schema', schema) : undefined,
      quality: quality?.trim() ? parseField<QualityThresholds>('quality', quality) : undefined,
    };
    await store({ set }, chosen, definition, load.data?.current?.version);
    if (isNew || version) go(`${base}/${chosen}`);
    else load.reload();
  };
  return (
    <>
      <SectionHeader title={isNew ? 'New message type' : `${name}${version ? `, version ${version}` : ''}`}>
        A saved change applies to the next message that a node sends as this type.
      </SectionHeader>
      <Loaded load={load}>
        {({ current, shown: { description, schema, enforce, sample, auditor, quality } }) => (
          <div className="entry-columns">
            <EntryForm<Fields>
              schema={{ properties: isNew ? { ...NAME_FIELD, ...FIELDS } : FIELDS }}
              initial={{
                description,
                schema: schema && JSON.stringify(schema, null, 2),
                enforce,
                sample,
                auditor,
                quality: quality && JSON.stringify(quality, null, 2),
              }}
              action={version ? 'Save as the current version' : 'Save'}
              save={save}
            />
            {current && (
              <div key={current.version} className="stack">
                <TryBody types={types} current={current} />
                <TypeVersions types={types} current={current} />
              </div>
            )}
          </div>
        )}
      </Loaded>
    </>
  );
}
