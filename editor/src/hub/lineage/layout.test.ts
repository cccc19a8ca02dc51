import fc from 'fast-check';
import { expect, it } from 'vitest';
import { drawingOf } from './layout.ts';

it('draws each dataset and each pair once, through cycles, loops and repeats', () => {
  const name = fc.constantFrom('a', 'b', 'c', 'd', 'e', 'constructor', '__proto__');
  const edge = fc.record({ source: name, destination: name, pipeline: fc.string() });
  fc.assert(
    fc.property(fc.array(edge, { minLength: 1, maxLength: 25, size: 'max' }), (given) => {
      const edges = given.map((each) => ({ ...each, fields: [], timestamp: 0 }));
      const { boxes, arrows } = drawingOf(edges, false, 150);
      const names = new Set(edges.flatMap(({ source, destination }) => [source, destination]));
      expect(boxes.map(({ dataset }) => dataset).sort()).toEqual([...names].sort());
      expect(arrows).toHaveLength(new Set(edges.map(({ source, destination }) => `${source} ${destination}`)).size);
      expect(arrows.map(({ path }) => path).join()).not.toMatch(/NaN|undefined/);
    }),
    { seed: 7, numRuns: 25 },
  );
});
