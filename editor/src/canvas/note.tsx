import type { NodeProps } from '@xyflow/react';
import { StickyNote } from 'lucide-react';
import type { ReactNode } from 'react';
import { edit, useDraft } from '../state/draft.ts';
import { setIn } from '../state/edits.ts';
import { useCanWrite } from '../state/session.ts';
import { noteIndex } from './graph.ts';

export function Note({ id }: NodeProps): ReactNode {
  const index = noteIndex(id) ?? 0;
  const text = useDraft(({ file }) => file.notes?.[index]?.text ?? '');
  return (
    <div className="note">
      <span className="row">
        <StickyNote /> Note
      </span>
      <textarea
        className="nodrag nowheel"
        aria-label="Text of the note"
        placeholder="Write a note…"
        readOnly={!useCanWrite()}
        value={text}
        onChange={({ target }) => edit((file) => setIn(file, ['notes', index, 'text'], target.value), id)}
        onKeyDown={({ key, currentTarget }) =>
          key === 'Escape' && currentTarget.closest<HTMLElement>('[data-id]')?.focus()
        }
      />
    </div>
  );
}
