import { everyItem } from '@millrace/client';
import { Building2, Check, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Redirect } from 'wouter';
import { navigate } from 'wouter/use-hash-location';
import { client } from '../state/session.ts';
import { Button, CopyButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Menu } from '../ui/menu.tsx';
import { NameDialog } from '../ui/name-dialog.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useLoad } from '../ui/use-load.ts';

async function tenantNames(): Promise<string[]> {
  const names: string[] = [];
  for await (const { name } of everyItem(client.tenants.list)) names.push(name);
  return names;
}

function NewTenant({ onClose }: { onClose(): void }): ReactNode {
  const [made, setMade] = useState<{ name: string; key: string }>();
  if (!made)
    return (
      <NameDialog
        title="New tenant"
        onClose={onClose}
        create={async (name) => setMade(await client.tenants.create(name))}
      />
    );
  const open = (): void => {
    onClose();
    navigate(`/${made.name}/networks`);
  };
  return (
    <Dialog
      title={`The owner's key for ${made.name}`}
      onClose={open}
      onSubmit={open}
      actions={
        <Button type="submit" variant="primary">
          Done
        </Button>
      }
    >
      <p className="muted">Keep it somewhere safe. It is not shown again.</p>
      <div className="row">
        <code className="grow">{made.key}</code>
        <CopyButton text={made.key} label="Copy the key" />
      </div>
    </Dialog>
  );
}

/** For the operator, who may enter any tenant. */
export function TenantSwitcher({ tenant }: { tenant: string }): ReactNode {
  const { data = [] } = useLoad(tenantNames, [tenant]);
  const [creating, setCreating] = useState(false);
  const items = data.map((name) => ({
    label: name,
    icon: name === tenant ? Check : Building2,
    run: () => navigate(`/${name}/networks`),
  }));
  return (
    <>
      <Menu
        label="Switch tenant"
        items={[...items, { label: 'New tenant…', icon: Plus, run: () => setCreating(true) }]}
      >
        {tenant}
      </Menu>
      {creating && <NewTenant onClose={() => setCreating(false)} />}
    </>
  );
}

/** Goes to the given tenant, or the first, or offers to make one. */
export function Home({ tenant }: { tenant?: string }): ReactNode {
  const load = useLoad(async () => (tenant ? [tenant] : tenantNames()), [tenant]);
  const [creating, setCreating] = useState(false);
  return (
    <Loaded load={load}>
      {([first]) =>
        first ? (
          <Redirect to={`/${first}/networks`} replace />
        ) : (
          <>
            <Empty
              icon={Building2}
              title="Create the first tenant"
              action={
                <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
                  New tenant
                </Button>
              }
            >
              A tenant owns networks, keys and data, and shares none of them.
            </Empty>
            {creating && <NewTenant onClose={() => setCreating(false)} />}
          </>
        )
      }
    </Loaded>
  );
}
