import {
  CircleAlert,
  Download,
  Eraser,
  FlaskConical,
  Pause,
  Play,
  Rocket,
  Settings2,
  Trash2,
  Upload,
} from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect } from 'react';
import { useCommand } from '../state/commands.ts';
import { networkApi, useDraft } from '../state/draft.ts';
import { useLive } from '../state/live.ts';
import { useProblems } from '../state/problems.ts';
import { useCanWrite } from '../state/session.ts';
import { StatePill } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Menu, type MenuItem } from '../ui/menu.tsx';
import { toastError } from '../ui/toast.tsx';
import { deleteNetwork, discardDraft } from './network-actions.ts';
import { closeDialog, openDialog, useOpenDialog } from './open-dialog.ts';
import { ProblemsDialog } from './problems-dialog.tsx';
import { SettingsDialog } from './settings-dialog.tsx';
import './deploy.css';

const DIALOGS = {
  deploy: lazy(() => import('./deploy-dialog.tsx')),
  import: lazy(() => import('./import-dialog.tsx')),
  problems: ProblemsDialog,
  settings: SettingsDialog,
  tests: lazy(() => import('../testing/tests-dialog.tsx')),
};

const attempt = (action: () => Promise<unknown>) => (): void => void action().catch(toastError);
const exportDraft = async (): Promise<void> => (await import('./export.ts')).exportDraft();

function ItemCommand({ label, disabled, run }: MenuItem): ReactNode {
  useCommand({ title: label, disabled, run });
  return null;
}

function NetworkMenu(): ReactNode {
  const disabled = !useCanWrite();
  const dirty = useDraft((draft) => draft.dirty);
  const state = useLive(({ status }) => status?.state);
  const isIdle = disabled || !state;
  const items: MenuItem[] = [
    { label: 'Network settings', icon: Settings2, disabled, run: () => openDialog('settings') },
    { label: 'Import', icon: Upload, disabled, run: () => openDialog('import') },
    { label: 'Export', icon: Download, run: attempt(exportDraft) },
    state === 'paused'
      ? { label: 'Resume network', icon: Play, disabled: isIdle, run: attempt(() => networkApi().resume()) }
      : { label: 'Pause network', icon: Pause, disabled: isIdle, run: attempt(() => networkApi().pause()) },
    { label: 'Discard draft', icon: Eraser, disabled: !dirty, run: attempt(discardDraft) },
    { label: 'Delete network', icon: Trash2, danger: true, disabled: isIdle, run: attempt(deleteNetwork) },
  ];
  return (
    <>
      <Menu label="Network actions" items={items} />
      {items.map((item) => (
        <ItemCommand key={item.label} {...item} />
      ))}
    </>
  );
}

export function DeployBar(): ReactNode {
  const canWrite = useCanWrite();
  const dirty = useDraft((draft) => draft.dirty);
  const problems = useProblems(({ all }) => all.length);
  const Open = useOpenDialog(({ name }) => name && DIALOGS[name]);
  const deploy = (): void => openDialog('deploy');
  const showProblems = (): void => openDialog('problems');
  const showTests = (): void => openDialog('tests');
  useCommand({ title: 'Deploy', shortcut: 'mod+s', whileTyping: true, disabled: !canWrite, run: deploy });
  useCommand({ title: 'Show problems', disabled: problems === 0, run: showProblems });
  useCommand({ title: 'Show tests', run: showTests });
  useEffect(() => closeDialog, []);
  return (
    <>
      {problems > 0 && (
        <Button variant="ghost" className="problem-count" icon={CircleAlert} onClick={showProblems}>
          {plural(problems, 'problem')}
        </Button>
      )}
      {dirty && <StatePill state="draft" />}
      <Button icon={FlaskConical} onClick={showTests}>
        Tests
      </Button>
      {canWrite && (
        <Button variant="primary" icon={Rocket} disabled={!dirty} onClick={deploy}>
          Deploy
        </Button>
      )}
      <NetworkMenu />
      <Suspense>{Open && <Open onClose={closeDialog} />}</Suspense>
    </>
  );
}
