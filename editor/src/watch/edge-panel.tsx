import { Rocket } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useDraft } from '../state/draft.ts';
import { type Ends, edgeOf } from '../state/edits.ts';
import { useDeployedName, useEdgeLive } from '../state/live.ts';
import { useEdgeProblems } from '../state/problems.ts';
import { StatePill } from '../ui/badge.tsx';
import { Empty } from '../ui/states.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { Backlog } from './backlog.tsx';
import { EdgeSettings } from './edge-settings.tsx';
import { EdgeStatus } from './edge-status.tsx';
import { Tail } from './tail.tsx';
import './watch.css';

const TABS = [
  { id: 'peek', label: 'Peek' },
  { id: 'tail', label: 'Tail' },
  { id: 'settings', label: 'Settings' },
] as const;

export default function EdgePanel(ends: Ends): ReactNode {
  const status = useEdgeLive(ends);
  const deployed = { from: useDeployedName(ends.from), to: useDeployedName(ends.to) };
  const isDeployed = useDraft(({ base }) => edgeOf(base.file, deployed) !== undefined);
  const isFaulty = useEdgeProblems(ends).length > 0;
  const [tab, setTab] = useState<(typeof TABS)[number]['id']>(isDeployed && !isFaulty ? 'peek' : 'settings');
  const title = `${ends.from} → ${ends.to}`;
  return (
    <>
      <header className="inspector-header">
        <h2 className="truncate" title={title}>
          {title}
        </h2>
        {status ? <StatePill state={status.state} /> : !isDeployed && <StatePill state="draft" />}
      </header>
      {status && <EdgeStatus status={status} />}
      <Tabs label="Views of this edge" tabs={TABS} value={tab} onChange={(id) => setTab(id)}>
        {tab === 'settings' ? (
          <EdgeSettings {...ends} />
        ) : !isDeployed ? (
          <Empty icon={Rocket} title="Not deployed yet">
            Deploy this edge to see its messages.
          </Empty>
        ) : tab === 'peek' ? (
          <Backlog {...deployed} />
        ) : (
          <Tail {...deployed} />
        )}
      </Tabs>
    </>
  );
}
