import { MillraceError } from '../model/errors.ts';
import { didYouMean, quoted } from '../model/words.ts';

const FIXES = {
  network: 'Check its name, or deploy it first.',
  node: "Check its name against the network's nodes.",
  edge: "Check both names against the network's edges.",
  version: "List the network's versions to see which are kept.",
  'dead letter': 'List the dead letters again; it may have been replayed or deleted.',
  'kept hop': "Give the `kept` of one of the trace's hops. A network keeps bodies once it sets traces.keepBodies.",
  'hop target': 'Name one of the nodes that the hop sent to, or none for all of them.',
  'bulk file': 'Read a spilled body before you ack its message.',
} as const;

export function noSuch(what: keyof typeof FIXES, name: string, known: readonly string[] = []): MillraceError {
  const nearest = didYouMean(name, known);
  return new MillraceError(
    `${what.toUpperCase().replace(' ', '_')}_NOT_FOUND`,
    `There is no ${what} ${quoted(name)}.`,
    {
      kind: 'not-found',
      fix: nearest ? `Did you mean ${quoted(nearest)}?` : FIXES[what],
    },
  );
}
