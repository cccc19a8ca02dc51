import type { NamedFunction } from '@millrace/engine/wire';
import { Code } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Schema } from '../form/schema.ts';
import { SectionHeader } from '../settings/section-header.tsx';
import { client } from '../state/session.ts';
import { Loaded } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';
import { EntryForm } from './entry-form.tsx';
import { DESCRIPTION_FIELD, NAME_FIELD, NEW, ShelfList, store, useShelfPath } from './shelf.tsx';

const FIELDS: Record<string, Schema> = {
  ...DESCRIPTION_FIELD,
  code: { type: 'string', format: 'code', description: "A module, as in a Processor's or a Router's own code." },
};

const STARTER = 'export default function (message, context) {\n  return message;\n}\n';

function FunctionPage({ tenant, name }: { tenant: string; name: string }): ReactNode {
  const { functions } = client.tenant(tenant);
  const { base, go } = useShelfPath();
  const isNew = name === NEW;
  const load = useLoad<Partial<NamedFunction>>(
    async () => (isNew ? { code: STARTER } : functions.get(name)),
    [tenant, name],
  );
  return (
    <>
      <SectionHeader title={isNew ? 'New function' : name}>
        Every node that names it runs the new code once it is saved.
      </SectionHeader>
      <Loaded load={load}>
        {({ version, description, code }) => (
          <EntryForm<Partial<NamedFunction>>
            schema={{ properties: isNew ? { ...NAME_FIELD, ...FIELDS } : FIELDS }}
            initial={{ description, code }}
            save={async ({ name: chosen = isNew ? '' : name, ...fields }) => {
              await store(functions, chosen, { ...fields, code: fields.code ?? '' }, version);
              go(base);
            }}
          />
        )}
      </Loaded>
    </>
  );
}

export default function Functions({ tenant }: { tenant: string }): ReactNode {
  const { name } = useShelfPath();
  if (name) return <FunctionPage key={name} tenant={tenant} name={name} />;
  return (
    <ShelfList
      tenant={tenant}
      shelf={client.tenant(tenant).functions}
      title="Functions"
      noun="function"
      icon={Code}
      empty="Write one here, then choose it as the Function of a Processor or a Router."
    >
      Code that several nodes share. A change takes effect without a deploy.
    </ShelfList>
  );
}
