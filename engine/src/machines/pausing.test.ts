import { describe, expect, it } from 'vitest';
import { stepPausing } from './pausing.ts';

describe.each(['network', 'node', 'edge'] as const)('pausing: %s', (kind) => {
  const isEdge = kind === 'edge';

  it.each([undefined, 'running', 'paused'])('pauses from %s, and wakes nothing', (stored) => {
    expect(stepPausing(kind, stored, { type: 'pause' })).toEqual({ state: 'paused', wake: false, revive: false });
  });

  it('wakes what waited when it resumes', () => {
    expect(stepPausing(kind, 'paused', { type: 'resume' })).toEqual({ state: 'running', wake: true, revive: isEdge });
  });

  it.each([undefined, 'running'])('resumed from %s, starts afresh only if it is an edge', (stored) => {
    expect(stepPausing(kind, stored, { type: 'resume' })).toEqual({ state: 'running', wake: isEdge, revive: isEdge });
  });
});
