import { isRecord } from '@millrace/engine/model';
import type { NetworkFile } from '@millrace/engine/wire';

type Change = (value: unknown) => unknown;

/** Each leaves alone what has another shape, since a draft's tests may be half written. */
const fields =
  (changes: Record<string, Change>): Change =>
  (value) =>
    entries((key, item) => [key, Object.hasOwn(changes, key) ? changes[key]?.(item) : item])(value);
const entries =
  (change: (key: string, item: unknown) => [unknown, unknown]): Change =>
  (value) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => change(key, item))) : value;
const items =
  (change: Change): Change =>
  (value) =>
    Array.isArray(value) ? value.map(change) : value;

export function renameInTests(tests: NetworkFile['tests'], before: string, after: string): NetworkFile['tests'] {
  const name: Change = (value) => (value === before ? after : value);
  const byName = entries((key, item) => [name(key), item]);
  const failures = items(fields({ from: name, to: name }));
  const test = fields({
    stubs: byName,
    steps: items(fields({ send: name, fire: name })),
    expect: fields({ received: byName, deadLetters: failures, halts: failures }),
  });
  return entries((key, item) => [key, test(item)])(tests) as NetworkFile['tests'];
}
