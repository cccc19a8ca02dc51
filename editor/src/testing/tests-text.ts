import { formatNetworkFile, isRecord, parseNetworkFile } from '@millrace/engine/model';
import type { NetworkFile } from '@millrace/engine/wire';

type Tests = NetworkFile['tests'];

export const textOf = (tests: Tests): string => (tests ? formatNetworkFile({ tests } as NetworkFile) : '');

/** The tests in YAML that has only a `tests` section. Validation judges what is under it. */
export function testsIn(text: string): Tests {
  const { value } = parseNetworkFile(text);
  if (value === null || value === undefined) return undefined;
  if (isRecord(value) && Object.keys(value).join() === 'tests') return (value.tests ?? undefined) as Tests;
  throw new Error('Start with "tests:", and indent each test under it.');
}

/** A first test for a network, between the two ends of its graph. */
export function firstTest({ nodes, edges = [] }: NetworkFile): Tests {
  const names = Object.keys(nodes);
  const start = edges.find(({ from }) => !edges.some(({ to }) => to === from))?.from ?? names[0] ?? 'intake';
  const end = edges.findLast(({ to }) => !edges.some(({ from }) => from === to))?.to ?? names.at(-1) ?? 'out';
  const step = nodes[start]?.type === 'timer' ? { fire: start } : { send: start, body: { id: 1 } };
  return { 'a message gets through': { steps: [step], expect: { received: { [end]: [{ match: { id: 1 } }] } } } };
}
