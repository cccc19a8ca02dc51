import { MillraceError, messageOf, quoted } from '@millrace/engine/model';
import { Cron, type CronOptions } from 'croner';

const CRON_FIX = 'Write five fields (minute hour day month weekday), as in "30 2 * * MON-FRI", or cron(…) with six.';

const invalidCron = (detail: string, fix: string = CRON_FIX): MillraceError =>
  new MillraceError('INVALID_CRON', detail, { fix });

const fieldsOf = (text: string): string[] => text.trim().split(/\s+/);

const ambiguous = (fields: readonly string[]): MillraceError =>
  invalidCron(
    'A cron expression with six fields is ambiguous: the first may be seconds, or the last a year.',
    `If the last is a year, write ${quoted(`cron(${fields.join(' ')})`)}. ` +
      `If the first is seconds, write ${quoted(fields.slice(1).join(' '))}, or use every, as in every: 30s.`,
  );

/** The pattern and options under which croner reads `text` as Unix cron or EventBridge would. */
const dialectOf = (text: string): [string, CronOptions] => {
  // Croner takes any pattern with a colon for a single date.
  if (text.includes(':')) throw invalidCron(`${quoted(text)} is a time, not a cron expression.`);
  const wrapped = /^cron\((.*)\)$/s.exec(text.trim())?.[1];
  const fields = fieldsOf(wrapped ?? text);
  if (wrapped === undefined) {
    if (fields.length === 6) throw ambiguous(fields);
    if (fields.length === 5 || text.trim().startsWith('@')) return [fields.join(' '), { mode: '5-part' }];
    throw invalidCron(`A cron expression has five fields, and ${quoted(text)} has ${fields.length}.`);
  }
  if (fields.length !== 6) {
    throw invalidCron(
      `cron(…) takes six fields, and ${quoted(text)} has ${fields.length}.`,
      'Write minute, hour, day, month, weekday and year, as in "cron(0 12 * * ? *)".',
    );
  }
  return [`0 ${fields.join(' ')}`, { mode: '7-part', alternativeWeekdays: true }];
};

/** Gives the first tick after a time. Throws a `MillraceError` if `text` is no cron expression, or matches no date. */
export const cronTicks = (text: string, timezone: string): ((time: number) => number | undefined) => {
  const [pattern, dialect] = dialectOf(text);
  // A fixed offset spares croner its time zone look-ups.
  const zone = timezone === 'UTC' ? { utcOffset: 0 } : { timezone };
  let cron: Cron;
  try {
    cron = new Cron(pattern, { ...dialect, ...zone, sloppyRanges: true, fixedTimeRule: 'no-wildcard' });
  } catch (error) {
    throw invalidCron(`${quoted(text)} is not a cron expression: ${messageOf(error).replace('CronPattern: ', '')}`);
  }
  const next = (time: number): number | undefined => cron.nextRun(new Date(time))?.getTime();
  if (next(0) === undefined) throw invalidCron(`${quoted(text)} matches no date.`, 'Check its day and month.');
  return next;
};
