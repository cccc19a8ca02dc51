import { MillraceError } from '../model/errors.ts';
import { PIPELINE_LIMITS } from '../model/pipeline.ts';
import type { BackfillRequest } from '../model/wire.ts';
import { quoted } from '../model/words.ts';

export interface Partition {
  readonly partition: string;
  /** When it begins, if it is a period. */
  readonly scheduledAt?: string;
}

const EARLIEST = '0000-01-01T00:00:00.000Z';
const WHOLE = /^(0|[1-9]\d{0,14})$/;
const PERIOD = /^\d{4}-\d\d(-\d\d(T\d\d)?)?$/;
const FIX = 'Write both ends alike: 2026-03, 2026-03-31, 2026-03-31T23, or a whole number.';

const badRange = (detail: string, fix = FIX): MillraceError =>
  new MillraceError('BAD_PARTITION_RANGE', detail, { fix });

function startOf(period: string): Date {
  const start = new Date(period + EARLIEST.slice(period.length));
  if (PERIOD.test(period) && start.toJSON()?.startsWith(period)) return start;
  throw badRange(`${quoted(period)} is not a month, a day, an hour or a whole number.`);
}

function* periods({ from, to }: BackfillRequest): Generator<Partition> {
  const [at, last] = [startOf(from), startOf(to)];
  if (from.length !== to.length) throw badRange(`${quoted(from)} and ${quoted(to)} are periods of different lengths.`);
  while (at <= last) {
    yield { partition: at.toISOString().slice(0, from.length), scheduledAt: at.toISOString() };
    if (from.length === '2026-03'.length) at.setUTCMonth(at.getUTCMonth() + 1);
    else at.setUTCHours(at.getUTCHours() + (from.includes('T') ? 1 : 24));
  }
}

function* numbers({ from, to }: BackfillRequest): Generator<Partition> {
  for (let number = Number(from); number <= Number(to); number++) yield { partition: String(number) };
}

export function partitionsIn(range: BackfillRequest): Partition[] {
  const found: Partition[] = [];
  for (const each of WHOLE.test(range.from) && WHOLE.test(range.to) ? numbers(range) : periods(range)) {
    if (found.push(each) > PIPELINE_LIMITS.backfill)
      throw badRange(`One backfill may have ${PIPELINE_LIMITS.backfill} partitions.`, 'Do it in parts.');
  }
  if (found.length === 0) throw badRange('The range ends before it begins.', 'Swap from and to.');
  return found;
}
