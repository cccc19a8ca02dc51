import type { NodeFile } from '@millrace/engine/wire';
import { type ReactNode, useState } from 'react';
import { LastRunOfStep } from '../pipeline/last-run-of-step.tsx';
import { RunsPanel } from '../pipeline/runs-panel.tsx';
import { drawsSteps, useDraft } from '../state/draft.ts';
import { nodeOf } from '../state/edits.ts';
import { nodeType } from '../state/node-types.ts';
import { isPipeline } from '../state/steps.ts';
import { NodeIcon } from '../ui/node-icon.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { NodeLogs } from '../watch/node-logs.tsx';
import { CursorPanel } from './cursor-panel.tsx';
import { ExternalPanel } from './external-panel.tsx';
import { NodeActivity, PauseButton } from './node-activity.tsx';
import { NodeSettings } from './node-settings.tsx';
import { TryIt } from './try-it.tsx';
import './inspector.css';

function tabsOf({ type }: NodeFile): { id: string; label: string }[] {
  const { trial, cursor } = nodeType(type) ?? {};
  return [
    { id: 'settings', label: 'Settings' },
    ...(type === 'external' ? [{ id: 'exchange', label: 'Send and receive' }] : []),
    ...(trial ? [{ id: 'try', label: 'Try it' }] : []),
    ...(cursor && !drawsSteps() ? [{ id: 'cursor', label: 'Cursor' }] : []),
    ...(isPipeline({ type }) && !drawsSteps() ? [{ id: 'runs', label: 'Runs' }] : []),
    drawsSteps() ? { id: 'last-run', label: 'Last run' } : { id: 'logs', label: 'Logs' },
  ];
}

export default function NodeInspector({ name }: { name: string }): ReactNode {
  const node = useDraft(({ drawn }) => nodeOf(drawn, name));
  const [tab, setTab] = useState('settings');
  if (!node) return null;
  const tabs = tabsOf(node);
  return (
    <>
      <header className="inspector-header">
        <NodeIcon type={node.type} />
        <div className="grow">
          <h2 className="truncate">{name}</h2>
          <p className="field-hint truncate">{nodeType(node.type)?.title ?? node.type}</p>
        </div>
        {!drawsSteps() && <PauseButton name={name} />}
      </header>
      <NodeActivity name={name} />
      <Tabs label="Views of this node" tabs={tabs} value={tab} onChange={setTab}>
        <div className="inspector-sections">
          {tab === 'settings' && <NodeSettings name={name} node={node} />}
          {tab === 'exchange' && <ExternalPanel name={name} />}
          {tab === 'try' && <TryIt name={name} node={node} />}
          {tab === 'cursor' && <CursorPanel name={name} />}
          {tab === 'runs' && <RunsPanel name={name} />}
          {tab === 'last-run' && <LastRunOfStep name={name} />}
          {tab === 'logs' && <NodeLogs name={name} />}
        </div>
      </Tabs>
    </>
  );
}
