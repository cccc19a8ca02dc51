import type { MessageTypeSummary } from '@millrace/engine/wire';
import { Shapes } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../state/session.ts';
import { Badge } from '../ui/badge.tsx';
import type { Column } from '../ui/table.tsx';
import { ShelfList, useShelfPath } from './shelf.tsx';
import { TypePage } from './type-page.tsx';

const CHECKS: Column<MessageTypeSummary> = {
  title: 'Checks',
  cell: ({ enforce, audited }) => (
    <span className="row">
      {enforce && <Badge tone="accent">Enforced</Badge>}
      {audited && <Badge>Audited</Badge>}
      {!enforce && !audited && <span className="muted">None</span>}
    </span>
  ),
};

export default function Types({ tenant }: { tenant: string }): ReactNode {
  const { name, version } = useShelfPath();
  if (name)
    return <TypePage key={`${name}/${version}`} tenant={tenant} name={name} version={Number(version) || undefined} />;
  return (
    <ShelfList
      tenant={tenant}
      shelf={client.tenant(tenant).types}
      title="Message types"
      noun="message type"
      icon={Shapes}
      columns={[CHECKS]}
      empty="Describe one here, then choose it as what a node sends or receives."
    >
      This tenant's own kinds of message, beside text, json and the other built-in ones.
    </ShelfList>
  );
}
