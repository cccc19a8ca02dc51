import { useEffect } from 'react';
import { isTyping, useCommand } from '../state/commands.ts';
import { drawsSteps, useDraft } from '../state/draft.ts';
import { useCanWrite } from '../state/session.ts';
import { toast, toastError } from '../ui/toast.tsx';
import { deleteSelection } from './actions.ts';
import type { Place } from './fragment.ts';
import { draw, mark, selectedIds } from './graph.ts';

async function selectionAsText(): Promise<string> {
  const [{ drawn }, ids] = [useDraft.getState(), new Set(selectedIds())];
  return (await import('./fragment.ts')).writeFragment(drawn, ids);
}

/** Unlike `navigator.clipboard`, a copy event works on a server without HTTPS too. */
async function copy(): Promise<void> {
  const text = await selectionAsText();
  const write = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  addEventListener('copy', write, { capture: true });
  const copied = document.execCommand('copy');
  removeEventListener('copy', write, { capture: true });
  if (!copied) throw new Error('The browser refused to copy. Try again.');
  toast('Copied as YAML.');
}

async function paste(text: string, place: Place): Promise<void> {
  const { pasteFragment } = await import('./fragment.ts');
  const { file, ids } = pasteFragment(useDraft.getState().drawn, text, place);
  draw(() => file);
  mark(ids);
  if (drawsSteps() && (file.notes || file.edges?.some((edge) => Object.keys(edge).length > 2)))
    toast('Notes and the settings of wires were left out, as a pipeline has neither.');
}

/** Copy, cut, paste and duplicate. `place` says where pasted shapes go. */
export function useClipboard(place: Place, hasSelection: boolean): void {
  const canWrite = useCanWrite();
  useCommand({ title: 'Copy as YAML', disabled: !hasSelection, run: () => copy().catch(toastError) });
  useCommand({
    title: 'Duplicate',
    shortcut: 'mod+d',
    disabled: !hasSelection || !canWrite,
    run: () =>
      selectionAsText()
        .then((text) => paste(text, place))
        .catch(toastError),
  });
  useEffect(() => {
    const handle = (event: ClipboardEvent): void => {
      if (event.defaultPrevented || isTyping(event) || document.querySelector('dialog[open]')) return;
      if (event.type === 'paste') {
        if (canWrite) paste(event.clipboardData?.getData('text/plain') ?? '', place).catch(toastError);
      } else if (selectedIds().length > 0 && !getSelection()?.toString()) {
        event.preventDefault();
        copy().then(() => event.type === 'cut' && canWrite && deleteSelection(), toastError);
      }
    };
    const stop = new AbortController();
    for (const type of ['copy', 'cut', 'paste'] as const)
      document.addEventListener(type, handle, { signal: stop.signal });
    return () => stop.abort();
  }, [place, canWrite]);
}
