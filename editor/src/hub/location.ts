import { useMemo } from 'react';
import { navigate, useHashLocation } from 'wouter/use-hash-location';

export type Filters = Readonly<Partial<Record<string, string>>>;

/** Filters are the path's last part, as in `runs/state=FAILED`: the router would move a query out of the hash. */
export function hubPath(tenant: string, parts: readonly (string | number)[], filters: Filters = {}): string {
  const query = new URLSearchParams(Object.entries(filters).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return [`/${tenant}/hub`, ...parts.map(encodeURIComponent), String(query)].filter(Boolean).join('/');
}

export interface Place {
  /** What follows the view's name in the path, such as a run's id. */
  parts: string[];
  filters: Filters;
  /** Changes the filters that it is given. An empty one is removed. */
  setFilters(changes: Filters): void;
}

export function usePlace(): Place {
  const [path] = useHashLocation();
  return useMemo(() => {
    const [, tenant = '', , view = '', ...rest] = path.split('/');
    const parts = rest.filter((part) => part && !part.includes('='));
    const filters = Object.fromEntries(new URLSearchParams(rest.find((part) => part.includes('='))));
    const setFilters = (changes: Filters): void =>
      navigate(hubPath(tenant, [view, ...parts], { ...filters, ...changes }));
    return { parts, filters, setFilters };
  }, [path]);
}
