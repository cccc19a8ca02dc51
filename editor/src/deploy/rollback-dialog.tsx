import { type ReactNode, useState } from 'react';
import { networkApi, useDraft } from '../state/draft.ts';
import type { Base } from '../state/draft-storage.ts';
import { explain, failedWith } from '../state/session.ts';
import { Dialog, SubmitOrCancel } from '../ui/dialog.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { toast } from '../ui/toast.tsx';
import { useAction, useLoad } from '../ui/use-load.ts';
import { askBeforeDropping } from './ask-before-dropping.ts';
import { BacklogWarning } from './backlog.tsx';
import { Changes } from './changes.tsx';
import { readDeployed } from './deployed.ts';

export function RollbackDialog({ target, onClose }: { target: Base; onClose(): void }): ReactNode {
  const dirty = useDraft((draft) => draft.dirty);
  const load = useLoad(readDeployed, []);
  const [failure, setFailure] = useState<string>();
  const { busy, run } = useAction((error) => {
    setFailure(failedWith(error, 412) ? `${error.message} Review the changes again.` : explain(error));
    load.reload();
  });
  const rollBack = async (): Promise<void> => {
    const api = networkApi();
    const ifVersion = load.data?.version;
    const result = await askBeforeDropping((discard) => api.rollback(target.version, { ifVersion, discard }));
    if (!result) return;
    toast(`Deployed version ${target.version} again, as version ${result.version}.`);
    onClose();
  };
  return (
    <Dialog
      wide
      title={`Roll back to version ${target.version}`}
      onClose={onClose}
      onSubmit={() => run(rollBack)}
      actions={<SubmitOrCancel action="Roll back" busy={busy} disabled={!load.data} onCancel={onClose} />}
    >
      {failure && <Notice tone="danger">{failure}</Notice>}
      <Loaded load={load}>
        {({ version, file }) => (
          <>
            <BacklogWarning before={file} after={target.file} />
            <p className="muted">
              It is deployed as a new version. {dirty && 'Your draft is kept. '}Changes from version {version}:
            </p>
            <Changes before={file} after={target.file} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
