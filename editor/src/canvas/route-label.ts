import { bitsOf, parseRouteKey } from '@millrace/engine/model';
import type { NodeFile } from '@millrace/engine/wire';

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The routes that lead from `source` to `target`, such as `large + rush, otherwise`. Empty if it has no routes. */
export function routeLabel(source: NodeFile | undefined, target: string): string {
  if (!source?.routes) return '';
  const names = listOf(source.bitNames);
  const describe = (key: string): string => {
    const mask = parseRouteKey(key);
    if (mask === 0n) return 'always';
    const bits = bitsOf(mask ?? 0n);
    return bits.some((bit) => names[bit]) ? bits.map((bit) => names[bit] || `bit ${bit}`).join(' + ') : key;
  };
  const labels = Object.entries(source.routes).flatMap(([key, targets]) =>
    listOf(targets).includes(target) ? [describe(key)] : [],
  );
  if (listOf(source.otherwise).includes(target)) labels.push('otherwise');
  return labels.join(', ') || 'no route';
}
