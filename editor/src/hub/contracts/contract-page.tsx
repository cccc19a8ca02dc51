import type { Contract } from '@millrace/engine/wire';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { LineDiff } from '../../deploy/line-diff.tsx';
import { SectionHeader } from '../../settings/section-header.tsx';
import { client } from '../../state/session.ts';
import { Badge } from '../../ui/badge.tsx';
import { formatTime, plural } from '../../ui/format.ts';
import { MessageBody } from '../../ui/message-body.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';
import { useLoad } from '../../ui/use-load.ts';
import { hubPath } from '../location.ts';
import { BackLink, Panel } from '../parts.tsx';
import '../../deploy/deploy.css';

export const BreakingBadge = ({ breaking }: Contract): ReactNode =>
  breaking.length > 0 && (
    <Badge tone="warning" icon={TriangleAlert}>
      Breaking
    </Badge>
  );

const textOf = ({ description, schema, quality }: Contract): string =>
  JSON.stringify({ description, schema, quality }, null, 2);

function Changes({ before, after }: { before: Contract; after: Contract }): ReactNode {
  return (
    <Panel title={`Changes from version ${before.version}`}>
      {after.breaking.length > 0 && (
        <Notice tone="warning" icon={TriangleAlert}>
          <strong>{plural(after.breaking.length, 'breaking change')}</strong>
          {after.breaking.map(({ path, detail }) => (
            <div key={path + detail}>{detail}</div>
          ))}
        </Notice>
      )}
      {textOf(before) === textOf(after) ? (
        <p className="muted">
          The schema and the thresholds are the same. Another setting of the message type changed.
        </p>
      ) : (
        <LineDiff before={textOf(before)} after={textOf(after)} />
      )}
    </Panel>
  );
}

export function ContractPage({ tenant, name, version }: { tenant: string; name: string; version?: string }): ReactNode {
  const load = useLoad(() => client.tenant(tenant).hub.getContractHistory(name, { limit: 1000 }), [tenant, name]);
  const type = (
    <Link className="button" href={`/${tenant}/settings/types/${name}`}>
      Open the message type
    </Link>
  );
  return (
    <>
      <BackLink href={hubPath(tenant, ['contracts'])}>Contracts</BackLink>
      <Loaded load={load}>
        {({ items }) => {
          const index = version ? items.findIndex((each) => String(each.version) === version) : 0;
          const [shown, before] = [items[index], items[index + 1]];
          return (
            <>
              <SectionHeader title={name} action={type}>
                {items[0]?.description}
              </SectionHeader>
              <div className="contract">
                <nav className="card" aria-label="Versions">
                  {items.map((each) => (
                    <Link
                      key={each.version}
                      href={hubPath(tenant, ['contracts', name, each.version])}
                      aria-current={each === shown || undefined}
                    >
                      <span className="row">
                        <strong className="grow">Version {each.version}</strong>
                        <BreakingBadge {...each} />
                      </span>
                      <span className="muted">{formatTime(each.updatedAt)}</span>
                    </Link>
                  ))}
                </nav>
                <div className="stack">
                  {!shown && <Notice tone="warning">Version {version} is not kept. Choose another.</Notice>}
                  {shown && before && <Changes before={before} after={shown} />}
                  {shown && (
                    <Panel title={`Version ${shown.version} in full`}>
                      <MessageBody body={textOf(shown)} />
                    </Panel>
                  )}
                </div>
              </div>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
