import { useEffect } from 'react';
import type { Load } from '../ui/use-load.ts';

const REFRESH_MS = 1000;

/** Loads again a moment after each answer, so that a slow server is never asked twice at once. */
export function useRefresh({ data, error, reload }: Load<unknown>): void {
  useEffect(() => {
    if (data === undefined && error === undefined) return;
    const timer = setTimeout(reload, REFRESH_MS);
    return () => clearTimeout(timer);
  }, [data, error]);
}
