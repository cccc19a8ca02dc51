import { expect, it } from 'vitest';
import {
  addNode,
  connect,
  disconnect,
  freeName,
  moveNodes,
  removeNode,
  renameNode,
  setEdgeField,
  setNodeField,
} from './edits.ts';

const schemaOf = () => ({ properties: { routes: { additionalProperties: { items: { format: 'node' } } } } });
const file = {
  nodes: {
    r: { type: 'router', description: 'a', routes: { 1: ['a', 'b'] } },
    a: { type: 'external' },
    b: { type: 'external' },
  },
  edges: [
    { from: 'r', to: 'a' },
    { from: 'r', to: 'b' },
  ],
};

it('keeps the id through a rename, which edges and routes follow', () => {
  const renamed = renameNode(file, 'a', 'c', schemaOf);
  expect(renamed.nodes.c.id).toBe('a');
  expect(renamed.nodes.r).toEqual({ type: 'router', description: 'a', routes: { 1: ['c', 'b'] } });
  expect(renamed.edges[0]).toEqual({ from: 'r', to: 'c' });
  expect(freeName(renamed, 'a')).toBe('a-2');
  expect(renameNode(renamed, 'c', 'a', schemaOf)).toStrictEqual(file);
});

it('never replaces a node or doubles an edge', () => {
  expect(renameNode(file, 'a', 'b', schemaOf)).toBe(file);
  expect(addNode(file, 'a', { type: 'timer' })).toBe(file);
  expect(connect(file, { from: 'r', to: 'a' })).toBe(file);
  expect(addNode(file, 'constructor', { type: 'timer' }).nodes.constructor).toEqual({ type: 'timer' });
});

it('takes a removed node or edge out of the routes', () => {
  const removed = removeNode(file, 'a', schemaOf);
  expect(Object.keys(removed.nodes)).toEqual(['r', 'b']);
  expect(removed.edges).toEqual([{ from: 'r', to: 'b' }]);
  expect(removed.nodes.r.routes).toEqual({ 1: ['b'] });
  expect(disconnect(file, { from: 'r', to: 'b' }, schemaOf).nodes.r.routes).toEqual({ 1: ['a'] });
});

it('sets and clears fields, and leaves the rest as it was', () => {
  const moved = moveNodes(file, { a: { x: 1.2, y: 2 } });
  expect(moved.nodes.a.position).toEqual({ x: 1, y: 2 });
  expect(moved.nodes.r).toBe(file.nodes.r);
  expect(setNodeField(moved, 'a', ['position'], undefined)).toStrictEqual(file);
  expect(setEdgeField(file, file.edges[1], ['retry', 'attempts'], 5).edges[1].retry).toEqual({ attempts: 5 });
});
