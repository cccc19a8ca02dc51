import type { ReactNode } from 'react';
import type { Schema } from '../form/schema.ts';
import { SectionHeader } from '../settings/section-header.tsx';
import { client } from '../state/session.ts';
import { Loaded } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import { useLoad } from '../ui/use-load.ts';
import { EntryForm, parseField } from './entry-form.tsx';

const SCHEMA: Schema = {
  properties: {
    config: {
      type: 'string',
      format: 'code',
      language: 'json',
      title: 'Values',
      description: 'A JSON object. Every role can read it, so write secret://name in place of a password.',
    },
  },
};

export default function Config({ tenant }: { tenant: string }): ReactNode {
  const { config: api } = client.tenant(tenant);
  const load = useLoad(api.get, [tenant]);
  return (
    <>
      <SectionHeader title="Config">
        Values that every function sees in context.config. A node's own config wins, key by key.
      </SectionHeader>
      <Loaded load={load}>
        {({ config, version }) => (
          <EntryForm<{ config?: string }>
            schema={SCHEMA}
            initial={{ config: JSON.stringify(config, null, 2) }}
            save={async (fields) => {
              await api.set(parseField('config', fields.config ?? '{}'), { ifVersion: version });
              toast('Saved the config.');
              load.reload();
            }}
          />
        )}
      </Loaded>
    </>
  );
}
