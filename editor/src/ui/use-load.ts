import { type DependencyList, useEffect, useMemo, useState } from 'react';
import { noticeFailure, useSession } from '../state/session.ts';
import { toastError } from './toast.tsx';

export interface Load<Data> {
  data?: Data;
  error?: unknown;
  reload(): void;
}

/** Loads again when `inputs` change, and after a lost connection if it had failed. `reload` keeps the old data meanwhile. */
export function useLoad<Data>(load: () => Promise<Data>, inputs: DependencyList): Load<Data> {
  const request = useMemo(() => load, inputs);
  const [result, setResult] = useState<{ request: unknown; data?: Data; error?: unknown }>();
  const [round, setRound] = useState(0);
  useEffect(() => {
    let wanted = true;
    request().then(
      (data) => wanted && setResult({ request, data }),
      (error) => {
        noticeFailure(error);
        if (wanted) setResult({ request, error });
      },
    );
    return () => {
      wanted = false;
    };
  }, [request, round]);
  useEffect(
    () =>
      useSession.subscribe(
        (now, before) => result?.error && before.offline && !now.offline && setRound((count) => count + 1),
      ),
    [result],
  );
  return { ...(result?.request === request && result), reload: () => setRound((count) => count + 1) };
}

/** Runs a request for a button. A failure goes to `onError`, by default a toast. */
export function useAction(onError: (error: unknown) => void = toastError): {
  busy: boolean;
  run(action: () => Promise<unknown>): void;
} {
  const [busy, setBusy] = useState(false);
  const run = (action: () => Promise<unknown>): void => {
    setBusy(true);
    action()
      .catch(onError)
      .finally(() => setBusy(false));
  };
  return { busy, run };
}
