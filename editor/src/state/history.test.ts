import { expect, it } from 'vitest';
import { record, stepBack, stepForward } from './history.ts';

it('undoes a burst of typing as one step, and redoes it', () => {
  const [empty, a, ab, abc] = ['', 'a', 'ab', 'abc'].map((description) => ({ description, nodes: {} }));
  const burst = record(record({ file: empty, past: [], future: [] }, a, 0, 'typing'), ab, 100, 'typing');
  const later = record(burst, abc, 5000, 'typing');
  expect(later.past).toEqual([empty, ab]);
  expect(stepBack(later).file).toBe(ab);
  expect(stepForward(stepBack(later)).file).toBe(abc);
  expect(record(stepBack(later), a, 5001, 'typing')).toMatchObject({ past: [empty, ab], future: [] });
});
