import { expect, it } from 'vitest';
import { type Arrival, check, type History } from './checker.ts';

const arrival = (branch: string, group: string, serial: number, part: number, ticket?: number): Arrival => ({
  id: [branch, group, serial, part].join(),
  branch,
  group,
  serial,
  part,
  ticket,
  digest: 'same',
});

const first = arrival('left', 'a', 0, 0);
const second = arrival('left', 'a', 0, 1);
const third = arrival('left', 'a', 1, 0);
const copy = arrival('right', 'a', 1, 0, 1);
const other = arrival('right', 'b', 0, 0, 2);
const all = [first, second, third, copy, other];

const acked = (...arrivals: Arrival[]) => ({ arrivals, acked: true });
const refused = (...arrivals: Arrival[]) => ({ arrivals, acked: false });

const kindsWith = (change: Partial<History>) =>
  check({
    sent: [
      { group: 'a', serial: 0, parts: 2, branches: ['left'], counted: false, digest: 'same' },
      { group: 'a', serial: 1, parts: 1, branches: ['left', 'right'], counted: true, digest: 'same' },
      { group: 'b', serial: 0, parts: 1, branches: ['right'], counted: true, digest: 'same' },
    ],
    handovers: [acked(...all)],
    counters: { left: 1, right: 2 },
    received: { split: 3, route: 4, left: 3, right: 2, out: 5 },
    ...change,
  }).map(({ kind }) => kind);

it.each([
  ['a sound history', [acked(...all)]],
  ['a redelivery after an ack that failed', [refused(first, second), acked(...all), refused(first)]],
  ['any order between groups and between branches', [acked(other, copy), acked(first, second, third)]],
])('accepts %s', (_, handovers) => {
  expect(kindsWith({ handovers })).toEqual([]);
});

it.each<[string, string, Partial<History>]>([
  ['a loss', 'lost', { handovers: [acked(first, second, copy, other)] }],
  ['a message that was seen but never acked', 'lost', { handovers: [refused(first), acked(...all.slice(1))] }],
  ['a repeat', 'repeated', { handovers: [acked(...all), acked(second)] }],
  ['a reordering', 'reordered', { handovers: [acked(first, third, second, copy, other)] }],
  ['the parts of a split changing places', 'reordered', { handovers: [acked(second, first, third, copy, other)] }],
  ['a wrong increment', 'counter', { counters: { left: 2, right: 2 } }],
  ['a wrong get-then-set counter', 'counter', { counters: { left: 1, right: 1 } }],
  ['a ticket given twice', 'ticket', { handovers: [acked(...all.slice(0, 4), { ...other, ticket: 1 })] }],
  ['a missing ticket', 'ticket', { handovers: [acked(...all.slice(0, 4), { ...other, ticket: undefined })] }],
  ['a changed body', 'damaged', { handovers: [acked({ ...first, digest: 'changed' }, ...all.slice(1))] }],
  ['a message that nobody sent', 'invented', { handovers: [acked(...all, arrival('left', 'c', 0, 0))] }],
  ['an id that changes on redelivery', 'id', { handovers: [refused({ ...first, id: 'old' }), acked(...all)] }],
  ['an id that two messages share', 'id', { handovers: [acked({ ...first, id: other.id }, ...all.slice(1))] }],
  ['a node that counted twice', 'node-count', { received: { split: 3, route: 5, left: 3, right: 2, out: 5 } }],
])('catches %s', (_, kind, change) => {
  expect(new Set(kindsWith(change))).toEqual(new Set([kind]));
});
