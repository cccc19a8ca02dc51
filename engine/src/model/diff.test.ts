import { expect, it } from 'vitest';
import { diffNetworks } from './diff.ts';

const external = { type: 'external' };
const before = {
  name: 'orders',
  nodes: { a: { ...external, config: { rate: 1, tags: ['x'] } }, b: external },
  edges: [{ from: 'a', to: 'b', retry: { attempts: 3 } }],
};

it('sees no change in the order of fields or nodes', () => {
  const nodes = { b: external, a: { config: { tags: ['x'], rate: 1 }, ...external } };
  expect(diffNetworks(before, { ...before, nodes })).toEqual([]);
});

it('lists changed fields by path, and what was added or removed', () => {
  const nodes = { a: { ...external, config: { rate: 2, tags: ['x'] } }, constructor: external };
  const after = { name: 'orders', maxHops: 9, nodes, edges: [{ from: 'a', to: 'constructor' }] };
  expect(diffNetworks(before, after)).toEqual([
    { subject: 'network', name: 'orders', change: 'changed', fields: [{ path: 'maxHops', after: 9 }] },
    { subject: 'node', name: 'a', change: 'changed', fields: [{ path: 'config.rate', before: 1, after: 2 }] },
    { subject: 'node', name: 'b', change: 'removed', fields: [{ path: 'type', before: 'external' }] },
    { subject: 'node', name: 'constructor', change: 'added', fields: [{ path: 'type', after: 'external' }] },
    { subject: 'edge', name: 'a → b', change: 'removed', fields: [{ path: 'retry', before: { attempts: 3 } }] },
    { subject: 'edge', name: 'a → constructor', change: 'added', fields: [] },
  ]);
});

it('shows a rename that keeps the id as one change', () => {
  const nodes = { a: before.nodes.a, c: { ...external, id: 'b' } };
  expect(diffNetworks(before, { ...before, nodes, edges: [{ ...before.edges[0], to: 'c' }] })).toEqual([
    { subject: 'node', name: 'c', change: 'changed', fields: [{ path: 'name', before: 'b', after: 'c' }] },
  ]);
});
