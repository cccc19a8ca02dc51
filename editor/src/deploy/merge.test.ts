import { expect, it } from 'vitest';
import { addNode, connect, removeNode, renameNode, setNodeField } from '../state/edits.ts';
import { mergeNetworks } from './merge.ts';

const noSchema = () => undefined;
const base = { nodes: { a: { type: 'timer' }, b: { type: 'processor', code: '1' } }, edges: [{ from: 'a', to: 'b' }] };
const withCode = (code: string) => setNodeField(base, 'b', ['code'], code);

it('carries an edit over to a node that the other side renamed', () => {
  expect(mergeNetworks(base, withCode('2'), renameNode(base, 'b', 'c', noSchema))).toEqual({
    file: renameNode(withCode('2'), 'b', 'c', noSchema),
    collisions: [],
  });
});

it('keeps mine where both changed one field, and says where', () => {
  expect(mergeNetworks(base, withCode('2'), withCode('3'))).toEqual({
    file: withCode('2'),
    collisions: ['node b: code'],
  });
});

it('keeps both nodes when two were given one name', () => {
  const { file } = mergeNetworks(base, addNode(base, 'c', { type: 'external' }), renameNode(base, 'b', 'c', noSchema));
  expect(Object.values(file.nodes).map(({ type }) => type)).toEqual(['timer', 'processor', 'external']);
});

it('reports an edge to a node that the other side removed', () => {
  const mine = connect(base, { from: 'b', to: 'a' });
  const { file, collisions } = mergeNetworks(base, mine, removeNode(base, 'a', noSchema));
  expect(file.edges).toEqual([]);
  expect(collisions).toEqual([expect.stringContaining('edge b → a')]);
});
