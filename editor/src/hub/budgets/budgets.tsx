import type { Budget, BudgetList, BudgetStatus } from '@millrace/engine/wire';
import { Gauge, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { SectionHeader } from '../../settings/section-header.tsx';
import { client, useCanWrite } from '../../state/session.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { confirm } from '../../ui/dialog.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { useAction, useLoad } from '../../ui/use-load.ts';
import { useRefresh } from '../../watch/use-refresh.ts';
import { formatValue } from '../format.ts';
import { Panel } from '../parts.tsx';
import { BudgetDialog } from './budget-dialog.tsx';
import { MEASURES } from './measures.ts';
import { StatusCard } from './status-card.tsx';

type Row = BudgetList['items'][number];

const COLUMNS: Column<Row>[] = [
  {
    title: 'Name',
    cell: ({ profile, builtIn }) => (
      <span className="row">
        <strong>{profile}</strong>
        {builtIn && <Badge>Built in</Badge>}
      </span>
    ),
  },
  ...MEASURES.map(({ title, limit, unit, isFloor }) => ({
    title,
    cell: (budget: Row) => `${isFloor ? '≥' : '≤'} ${formatValue(budget[limit], unit)}`,
  })),
];

/** Breaches first. */
async function statusesOf(tenant: string): Promise<BudgetStatus[]> {
  const statuses: BudgetStatus[] = [];
  let cursor: string | undefined;
  do {
    const { items, next } = await client.tenant(tenant).slo.status({ cursor, limit: 1000 });
    statuses.push(...items);
    cursor = next ?? undefined;
  } while (cursor);
  return statuses.sort((one, other) => Number(one.passed) - Number(other.passed));
}

export default function Budgets({ tenant }: { tenant: string }): ReactNode {
  const { slo } = client.tenant(tenant);
  const budgets = useLoad(async () => (await slo.budgets()).items, [tenant]);
  const statuses = useLoad(() => statusesOf(tenant), [tenant]);
  const [editing, setEditing] = useState<{ existing?: Budget }>();
  const mayChange = useCanWrite();
  const { run } = useAction();
  useRefresh(statuses);

  const remove = async (profile: string): Promise<void> => {
    const body = 'A budget can be deleted only while no network names it.';
    if (!(await confirm({ title: `Delete ${profile}?`, body, action: 'Delete', danger: true }))) return;
    await slo.deleteBudget(profile);
    budgets.reload();
  };
  const actions: Column<Row> = {
    title: 'Actions',
    align: 'right',
    cell: (budget) =>
      !budget.builtIn && (
        <>
          <IconButton
            icon={Pencil}
            label={`Change ${budget.profile}`}
            onClick={() => setEditing({ existing: budget })}
          />
          <IconButton
            icon={Trash2}
            label={`Delete ${budget.profile}`}
            onClick={() => run(() => remove(budget.profile))}
          />
        </>
      ),
  };
  const add = mayChange && (
    <Button variant="primary" icon={Plus} onClick={() => setEditing({})}>
      New budget
    </Button>
  );

  return (
    <>
      <SectionHeader title="Budgets" action={add}>
        How each network stands against its limits. Throughput counts only while messages are waiting.
      </SectionHeader>
      <Loaded load={statuses}>
        {(items) => (
          <>
            {items.map((status) => (
              <StatusCard
                key={status.network}
                tenant={tenant}
                status={status}
                budget={budgets.data?.find(({ profile }) => profile === status.profile)}
              />
            ))}
            {items.length === 0 && (
              <div className="card">
                <Empty icon={Gauge} title="No network names a budget">
                  Name one in a network's settings and deploy it. It is measured from then on.
                </Empty>
              </div>
            )}
          </>
        )}
      </Loaded>
      <Panel title="Limits">
        <Loaded load={budgets}>
          {(items) => (
            <Table
              label="Budgets"
              columns={mayChange ? [...COLUMNS, actions] : COLUMNS}
              rows={items}
              rowKey={({ profile }) => profile}
            />
          )}
        </Loaded>
      </Panel>
      {editing && (
        <BudgetDialog
          tenant={tenant}
          existing={editing.existing}
          taken={budgets.data?.map(({ profile }) => profile) ?? []}
          onSaved={budgets.reload}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}
