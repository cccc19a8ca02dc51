import { childPath, isRecord, valueAt } from '../model/path.ts';
import type { TestFailure, TestFile } from '../model/wire.ts';
import { quoted } from '../model/words.ts';
import { aligned, firstDifference, shown } from './comparing.ts';
import type { Rehearsal } from './rehearsal.ts';
import type { Traffic } from './traffic.ts';

const SHOWN_LISTS = 10;

/** A message, a failure or a request, with the fields that an expectation may name. */
type Seen = { readonly body: unknown };

function parsed(text: unknown): unknown {
  try {
    return JSON.parse(text as string);
  } catch {
    return text;
  }
}

/** What `seen` has for one field of an expectation, in a form that equals `wanted` if it is met. */
function fieldOf(seen: Seen, field: string, wanted: unknown): unknown {
  if (field === 'match') return aligned(wanted, parsed(seen.body), true);
  if (field === 'body') return typeof wanted === 'string' ? seen.body : aligned(wanted, parsed(seen.body), false);
  const found = valueAt(seen, [field]);
  if (field === 'error') return String(found).includes(wanted as string) ? wanted : found;
  if (field === 'headers' && isRecord(wanted))
    return Object.fromEntries(Object.keys(wanted).map((name) => [name, valueAt(found, [name.toLowerCase()])]));
  return aligned(wanted, found, true);
}

interface List {
  readonly path: string;
  readonly noun: string;
  readonly expected: readonly object[];
  readonly seen: readonly Seen[];
  /** What is shown of one that was not expected at all. */
  readonly fields: readonly string[];
}

function compare({ path, noun, expected, seen, fields }: List): TestFailure[] {
  const actual = seen.map((each, index) => {
    const wanted = expected[index];
    const entries = wanted
      ? Object.entries(wanted).map(([field, value]) => [field, fieldOf(each, field, value)])
      : fields.map((field) => [field, field === 'body' ? parsed(each.body) : valueAt(each, [field])]);
    return Object.fromEntries(entries);
  });
  const difference = firstDifference(expected, actual);
  if (difference === undefined) return [];
  const detail =
    expected.length === seen.length
      ? `The first difference is at ${difference}.`
      : `Expected ${expected.length} ${noun}${expected.length === 1 ? '' : 's'}, and got ${seen.length}.`;
  const listed = (items: readonly object[]): string => (items.length > 0 ? shown(items) : '');
  return [{ path, detail, expected: listed(expected), actual: listed(actual) }];
}

const failuresOf = (letters: Traffic['letters']): Pick<List, 'seen' | 'fields'> => ({
  seen: letters.map(({ from, to, envelope, failure: { code, detail, line } }) => ({
    ...envelope,
    from,
    to,
    code,
    error: line ? `${detail} (line ${line} of the code)` : detail,
  })),
  fields: ['from', 'to', 'code', 'error', 'body'],
});

function compareTable({ table }: Rehearsal, expected: NonNullable<TestFile['expect']['table']>): TestFailure[] {
  const stored = Object.fromEntries(Object.keys(expected).map((key) => [key, parsed(table.get(key) ?? 'null')]));
  const actual = aligned(expected, stored, false);
  const key = Object.keys(expected).find((each) => firstDifference(expected[each], stored[each]) !== undefined);
  if (key === undefined) return [];
  const detail = `The first difference is at the key ${quoted(key)}.`;
  return [{ path: 'expect.table', detail, expected: shown(expected), actual: shown(actual) }];
}

/** Each way in which a network that has come to rest is not as expected. Faults come first, as they explain the rest. */
export function judge(rehearsal: Rehearsal, expect: TestFile['expect']): TestFailure[] {
  const { traffic } = rehearsal;
  const { deadLetters = [], halts = [], failedRuns = [], received = {}, requests, table = {} } = expect;
  const lists: List[] = [
    { path: 'expect.deadLetters', noun: 'dead letter', expected: deadLetters, ...failuresOf(traffic.letters) },
    { path: 'expect.halts', noun: 'halt', expected: halts, ...failuresOf(traffic.stuck()) },
    {
      path: 'expect.failedRuns',
      noun: 'failed run',
      expected: failedRuns,
      seen: rehearsal.runs.failed.map(({ name, trigger, failure }) => ({
        ...trigger,
        step: name,
        code: failure.code,
        error: failure.detail,
      })),
      fields: ['step', 'code', 'error', 'body'],
    },
    ...Object.entries(received).map(([node, expected]) => ({
      path: childPath('expect.received', node),
      noun: 'message',
      expected,
      seen: traffic.received.get(node) ?? [],
      fields: ['body'],
    })),
  ];
  if (requests) {
    const fields = ['method', 'url', 'body'];
    lists.push({ path: 'expect.requests', noun: 'request', expected: requests, seen: rehearsal.requests, fields });
  }
  const failures: TestFailure[] = [];
  for (const list of lists) if (failures.length < SHOWN_LISTS) failures.push(...compare(list));
  return [...failures, ...compareTable(rehearsal, table)];
}
