import type { NetworkFile } from '@millrace/engine/wire';

const STEPS = 200;
const PAUSE_MS = 1000;

export interface History {
  file: NetworkFile;
  past: readonly NetworkFile[];
  future: readonly NetworkFile[];
  last?: { gesture: string; at: number };
}

/** Edits that name the same gesture, with no pause between them, make one step. */
export function record(history: History, file: NetworkFile, at: number, gesture?: string): History {
  if (file === history.file) return history;
  const { last, past } = history;
  const continues = last !== undefined && last.gesture === gesture && at - last.at < PAUSE_MS;
  return {
    file,
    past: continues ? past : [...past, history.file].slice(-STEPS),
    future: [],
    last: gesture === undefined ? undefined : { gesture, at },
  };
}

export function stepBack(history: History): History {
  const file = history.past.at(-1);
  return file
    ? { file, past: history.past.slice(0, -1), future: [history.file, ...history.future], last: undefined }
    : history;
}

export function stepForward(history: History): History {
  const [file, ...future] = history.future;
  return file ? { file, past: [...history.past, history.file], future, last: undefined } : history;
}
