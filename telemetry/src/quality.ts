import type { MessageType, Page, QualityBreach, QualityInput, QualityQuery, QualityResult } from '@millrace/engine';
import { filteredPage, indexesOf } from './journal/filters.ts';
import type { Entry, Journal } from './journal/journal.ts';
import { KEEP_MS } from './limits.ts';

const FILTERING = { combined: ['dataset', 'pipeline'], single: ['runId'], compared: ['environment'] } as const;

type Scored = Omit<QualityResult, 'breaches'>;

const share = (passed: number, total: number): number => (total === 0 ? 1 : passed / total);

function scored(input: QualityInput): Scored {
  const { total, passed, failed = total - passed, score = share(passed, total), timestamp = Date.now() } = input;
  const rules = (input.rules ?? []).map((rule) => ({
    ...rule,
    score: rule.score ?? share(rule.passed, rule.passed + rule.failed),
  }));
  return { ...input, failed, score, rules, timestamp };
}

/** A score at its threshold passes, and a rule that was not reported is not judged. */
function breachesOf(result: Scored, { name: contract, version, quality }: MessageType): QualityBreach[] {
  if (!quality || !(quality.datasets ?? [contract]).includes(result.dataset)) return [];
  const least = new Map(Object.entries(quality.rules ?? {}));
  return [
    { rule: null, score: result.score, minScore: quality.minScore ?? 0 },
    ...result.rules.map(({ name, score }) => ({ rule: name, score, minScore: least.get(name) ?? 0 })),
  ]
    .filter(({ score, minScore }) => score < minScore)
    .map((breach) => ({ contract, version, ...breach }));
}

export function qualityEntry(id: string, input: QualityInput, types: Iterable<MessageType>): Entry<QualityResult> {
  const result = scored(input);
  const value = { ...result, breaches: [...types].flatMap((type) => breachesOf(result, type)) };
  return {
    kind: 'quality',
    id,
    value,
    keepMs: KEEP_MS.quality,
    at: value.timestamp,
    indexes: indexesOf(FILTERING, value),
    events: value.breaches.length > 0 ? [{ type: 'quality.breach', data: value }] : [],
  };
}

export const queryQuality = (journal: Journal, query: QualityQuery): Promise<Page<QualityResult>> =>
  filteredPage(journal, 'quality', FILTERING, query, (result: QualityResult) => result);
