import type { Failure } from '@millrace/engine/wire';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { pathTo } from '../network/location.ts';
import { useDraft } from '../state/draft.ts';
import { nodeOf } from '../state/edits.ts';
import type { Tone } from '../ui/badge.tsx';
import { Notice } from '../ui/states.tsx';

/** Why a message failed at `node`, which is a deployed name. The link follows a rename in the draft. */
export function Cause({ failure, node, tone }: { failure: Failure; node: string; tone: Tone }): ReactNode {
  const { code, detail, fix, line } = failure;
  const name = useDraft(({ base, file }) => {
    const id = nodeOf(base.file, node)?.id ?? node;
    return Object.entries(file.nodes).find(([each, fields]) => (fields.id ?? each) === id)?.[0];
  });
  return (
    <Notice tone={tone}>
      <div className="failure-cause">
        <strong>{detail}</strong>
        {fix && <p>{fix}</p>}
        <p className="row">
          <code className="grow">{code}</code>
          {name && <Link href={pathTo('nodes', name)}>{line ? `Open ${name}, line ${line}` : `Open ${name}`}</Link>}
        </p>
      </div>
    </Notice>
  );
}
