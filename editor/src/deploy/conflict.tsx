import { GitMerge } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { edit, rebase, useDraft } from '../state/draft.ts';
import type { Base } from '../state/draft-storage.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/states.tsx';
import { Changes } from './changes.tsx';
import { mergeNetworks } from './merge.ts';

/** Either way out changes only the draft, which is then reviewed against `deployed`. */
export function Conflict({ deployed, onClose }: { deployed: Base; onClose(): void }): ReactNode {
  const { base, file } = useDraft();
  const merged = useMemo(() => mergeNetworks(base.file, file, deployed.file), [base, file, deployed]);
  const merge = (): void => {
    edit(() => merged.file);
    rebase(deployed);
  };
  return (
    <Dialog
      wide
      title={`Version ${deployed.version} was deployed while you were editing`}
      onClose={onClose}
      onSubmit={merge}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button onClick={() => rebase(deployed)}>Keep only mine</Button>
          <Button type="submit" variant="primary" icon={GitMerge}>
            Merge and review
          </Button>
        </>
      }
    >
      {merged.collisions.length === 0 ? (
        <Notice icon={GitMerge}>Your draft is safe. The changes do not collide, so merging keeps both.</Notice>
      ) : (
        <Notice tone="warning">
          Your draft is safe, but some changes collide. Merging keeps yours there, and theirs stay in the history.
          {merged.collisions.map((collision) => (
            <p key={collision} className="mono">
              {collision}
            </p>
          ))}
        </Notice>
      )}
      <h3>Their changes</h3>
      <Changes before={base.file} after={deployed.file} />
      <h3>Your changes</h3>
      <Changes before={base.file} after={file} />
    </Dialog>
  );
}
