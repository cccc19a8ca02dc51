import type { Usage as UsageAnswer, Used } from '@millrace/engine/wire';
import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../state/session.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { useLoad } from '../ui/use-load.ts';
import { formatAmount, QUOTAS, type QuotaRow } from './quotas.ts';
import { SectionHeader } from './section-header.tsx';
import './tenant.css';

const NEARLY_FULL = 0.8;

function Share({ title, share }: { title: string; share: number }): ReactNode {
  return (
    <span className="row">
      <progress className="share" aria-label={title} value={share} />
      {Math.floor(share * 100)}%
      {share >= NEARLY_FULL && (
        <Badge tone={share >= 1 ? 'danger' : 'warning'}>{share >= 1 ? 'Full' : 'Nearly full'}</Badge>
      )}
    </span>
  );
}

function columnsOf({ used, quota }: UsageAnswer): Column<QuotaRow>[] {
  const taken = (name: string): name is keyof Used => name in used;
  return [
    {
      title: 'Quota',
      cell: ({ title, hint }) => (
        <>
          {title}
          <div className="muted">{hint}</div>
        </>
      ),
    },
    { title: 'Used', align: 'right', cell: ({ name }) => taken(name) && formatAmount(name, used[name]) },
    {
      title: 'Limit',
      align: 'right',
      cell: ({ name }) => (name === 'requestsPerSecond' && !quota[name] ? 'None' : formatAmount(name, quota[name])),
    },
    {
      title: 'Share',
      cell: ({ name, title }) =>
        taken(name) && <Share title={title} share={quota[name] ? used[name] / quota[name] : 1} />,
    },
  ];
}

export default function Usage({ tenant }: { tenant: string }): ReactNode {
  const load = useLoad(client.tenant(tenant).usage, [tenant]);
  const refresh = (
    <Button icon={RotateCw} onClick={load.reload}>
      Refresh
    </Button>
  );
  return (
    <>
      <SectionHeader title="Usage" action={refresh}>
        The server's operator sets these limits. At a limit, new work is refused or waits, and nothing is dropped.
      </SectionHeader>
      <Loaded load={load}>
        {(usage) => (
          <>
            {usage.suspended && <Notice tone="warning">This tenant is suspended. Its messages are kept.</Notice>}
            <Table label="Usage" columns={columnsOf(usage)} rows={QUOTAS} rowKey={({ name }) => name} />
          </>
        )}
      </Loaded>
    </>
  );
}
