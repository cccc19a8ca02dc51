import { structuredPatch } from 'diff';
import { type ReactNode, useMemo } from 'react';

/** Past this many edits, finding the shortest diff is slow, and all of both texts is shown. */
const MOST_EDITS = 2000;

const ended = (text: string): string => (text.endsWith('\n') ? text : `${text}\n`);
const marked = (sign: string, text: string): string[] => (text ? text.split('\n').map((line) => sign + line) : []);

function linesOf(before: string, after: string): string[] {
  const patch =
    before && after
      ? structuredPatch('', '', ended(before), ended(after), '', '', { context: 3, maxEditLength: MOST_EDITS })
      : undefined;
  if (!patch?.hunks.length) return [...marked('-', before.trimEnd()), ...marked('+', after.trimEnd())];
  return patch.hunks.flatMap(({ newStart, lines }) => (newStart > 1 ? [`⋯line ${newStart}`, ...lines] : lines));
}

export function LineDiff({ before, after }: { before: string; after: string }): ReactNode {
  const lines = useMemo(() => linesOf(before, after), [before, after]);
  return (
    <div className="line-diff mono">
      {lines.map((line, index) => {
        const sign = line.charAt(0);
        const Line = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'div';
        return (
          <Line key={index}>
            <span>{sign}</span>
            {line.slice(1)}
          </Line>
        );
      })}
    </div>
  );
}
