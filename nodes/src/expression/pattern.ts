import type { ASTNode } from '@marcbachmann/cel-js';
import { messageOf } from '@millrace/engine/model';
import { RE2JS } from 're2js';
import { type Evaluate, EXPRESSION_LIMITS, type Run } from './run.ts';
import { invalidExpression } from './syntax.ts';
import { asText } from './values.ts';

const { patternCharacters, patternSize } = EXPRESSION_LIMITS;

function patternOf(source: string): RE2JS {
  try {
    return RE2JS.compile(source);
  } catch (error) {
    throw invalidExpression(
      `This is not an RE2 pattern: ${messageOf(error)}`,
      'RE2 has no look-around or back-references.',
    );
  }
}

/** RE2 never backtracks, so the most that a match can cost is known before it starts. */
export function compilePattern(source: string): (text: string, run: Run) => boolean {
  const pattern = patternOf(source);
  const size = pattern.programSize();
  if (size > patternSize) throw invalidExpression('The pattern repeats too much.', 'Use smaller counts, or + and *.');
  return (text, run) => {
    run.spend((text.length + 8) * size);
    return pattern.matcher(text).find();
  };
}

export function matching(subject: Evaluate, { op, args }: ASTNode): Evaluate {
  if (op !== 'value' || typeof args !== 'string' || args.length > patternCharacters) {
    const detail = `matches() takes a pattern of up to ${patternCharacters} characters, written in the expression.`;
    throw invalidExpression(detail, "Write it like body.sku.matches('^[A-Z]{3}').");
  }
  const matches = compilePattern(args);
  return (run) => matches(asText(subject(run)), run);
}
