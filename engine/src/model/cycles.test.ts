import fc from 'fast-check';
import { expect, it } from 'vitest';
import { cyclesOf } from './cycles.ts';

it('groups exactly the nodes that can reach each other', () => {
  const nodes = [...'abcdefgh'];
  const edge = fc.record({ from: fc.constantFrom(...nodes), to: fc.constantFrom(...nodes) });
  const property = fc.property(fc.array(edge, { maxLength: 20, size: 'max' }), (edges) => {
    const paths = new Set(edges.map(({ from, to }) => from + to));
    for (const via of nodes) {
      for (const from of nodes) {
        for (const to of nodes) if (paths.has(from + via) && paths.has(via + to)) paths.add(from + to);
      }
    }
    const groups = nodes.map((node) => nodes.filter((other) => paths.has(node + other) && paths.has(other + node)));
    const expected = new Set(groups.filter((group) => group.length > 0).map(String));
    expect(cyclesOf(nodes, edges).map(String).sort()).toEqual([...expected].sort());
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

it('follows a ring far longer than the call stack', () => {
  const nodes = Array.from({ length: 50_000 }, (_, index) => `n${index}`);
  const edges = nodes.map((from, index) => ({ from, to: nodes[(index + 1) % nodes.length] }));
  expect(cyclesOf(nodes, edges)).toEqual([nodes]);
  expect(cyclesOf(nodes, edges.slice(1))).toEqual([]);
});
