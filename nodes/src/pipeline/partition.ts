import { type Message, type MessageTools, MillraceError, type PipelinePlan } from '@millrace/engine/model';
import { parseTemplate, templateText, templateValues } from '../shared/template.ts';

const LONGEST = 200;
/** How much of an ISO time names each period. */
const PERIODS = new Map([
  ['month', 7],
  ['day', 10],
  ['hour', 13],
]);

export const partitionField = templateText.optional().meta({
  title: 'Partition',
  description:
    "hour, day or month, in UTC, or placeholders such as {{ body.day }}. Default: the message's attribute partition.",
});

/** A tick that is handled late still belongs to the period that it was due in. */
async function timeOf({ type, body }: Message, { read }: Pick<MessageTools, 'read'>): Promise<string> {
  const scheduled = type === 'timer' && /"scheduledAt":\s*"(\d{4}-\d\d-\d\dT[\d:.]+Z)"/.exec(await read(body))?.[1];
  return scheduled || new Date().toISOString();
}

function checked(partition: string): string {
  if (partition.length <= LONGEST) return partition;
  throw new MillraceError('PARTITION_TOO_LONG', `A partition may have ${LONGEST} characters, and this has more.`, {
    fix: 'Make it of a shorter field.',
  });
}

export function partitioner(setting: string | undefined): PipelinePlan['partitionOf'] {
  if (setting === undefined) return async ({ attributes }) => checked(String(attributes.partition ?? ''));
  const length = PERIODS.get(setting);
  if (length) return async (message, tools) => (await timeOf(message, tools)).slice(0, length);
  const template = parseTemplate(setting);
  return async (message, tools) =>
    checked(template.fill(await templateValues(message, tools, [template]), (value) => value));
}
