import type { Subscription } from '@millrace/engine/wire';
import { Plus, Webhook } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { SectionHeader } from '../../settings/section-header.tsx';
import { NotFound } from '../../shell/not-found.tsx';
import { client } from '../../state/session.ts';
import { StatePill } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { formatCount } from '../../ui/format.ts';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { useLoad } from '../../ui/use-load.ts';
import { useRefresh } from '../../watch/use-refresh.ts';
import { hubPath, usePlace } from '../location.ts';
import { WebhookDialog } from './webhook-dialog.tsx';
import { WebhookPage } from './webhook-page.tsx';

const columnsFor = (tenant: string): Column<Subscription>[] => [
  {
    title: 'Receiver',
    cell: ({ id, url, events }) => (
      <>
        <Link className="row-link" href={hubPath(tenant, ['webhooks', id])}>
          {url}
        </Link>
        <div className="muted">{events.join(', ')}</div>
      </>
    ),
  },
  { title: 'Environment', cell: ({ environment }) => environment ?? 'Any' },
  { title: 'State', cell: ({ state }) => <StatePill state={state} /> },
  { title: 'Pending', align: 'right', cell: ({ pending }) => formatCount(pending) },
  { title: 'Failed', align: 'right', cell: ({ failed }) => formatCount(failed) },
];

export default function Webhooks({ tenant }: { tenant: string }): ReactNode {
  const [id] = usePlace().parts;
  const load = useLoad(() => client.tenant(tenant).subscriptions.list({ limit: 1000 }), [tenant, id]);
  const [adding, setAdding] = useState(false);
  useRefresh(load);
  if (id) {
    return (
      <Loaded load={load}>
        {({ items }) => {
          const subscription = items.find((each) => each.id === id);
          return subscription ? <WebhookPage tenant={tenant} subscription={subscription} /> : <NotFound />;
        }}
      </Loaded>
    );
  }
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      New webhook
    </Button>
  );
  return (
    <>
      <SectionHeader title="Webhooks" action={add}>
        The hub's events, posted to your URLs in order, signed and retried.
      </SectionHeader>
      <Loaded load={load}>
        {({ items }) =>
          items.length > 0 ? (
            <div className="card">
              <Table label="Webhooks" columns={columnsFor(tenant)} rows={items} rowKey={(each) => each.id} />
            </div>
          ) : (
            <Empty icon={Webhook} title="No webhooks">
              Add one to hear when a run changes state, quality drops or a budget is broken.
            </Empty>
          )
        }
      </Loaded>
      {adding && <WebhookDialog tenant={tenant} onClose={() => setAdding(false)} />}
    </>
  );
}
