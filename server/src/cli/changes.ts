import type { Change, Json } from '@millrace/client';

const SIGNS = { added: '+', removed: '-', changed: '~' } as const;

const linesOf = (value: Json | undefined): string[] => {
  if (value === undefined) return [];
  return typeof value === 'string' && value.includes('\n') ? value.split('\n') : [JSON.stringify(value)];
};

/** Leaves out the lines that both begin and end with, so that a small edit to long code stays small. */
function fieldLines({ path, before, after }: Change['fields'][number]): string[] {
  const [was, is] = [linesOf(before), linesOf(after)];
  let same = 0;
  while (same < was.length && was[same] === is[same]) same++;
  while (Math.min(was.length, is.length) > same && was.at(-1) === is.at(-1)) {
    was.pop();
    is.pop();
  }
  return [
    `    ${path}${same > 0 ? `, from line ${same + 1}` : ''}:`,
    ...was.slice(same).map((line) => `      - ${line}`),
    ...is.slice(same).map((line) => `      + ${line}`),
  ];
}

export const changeLines = ({ subject, name, change, fields }: Change): string[] => [
  `${SIGNS[change]} ${subject} ${name}`,
  ...fields.flatMap(fieldLines),
];
