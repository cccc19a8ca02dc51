import type { ASTNode } from '@marcbachmann/cel-js';
import { messageOf } from '@millrace/engine/model';
import { RE2JS } from 're2js';
import { type Evaluate, EXPRESSION_LIMITS } from './run.ts';
import { invalidExpression } from './syntax.ts';
import { asText } from './values.ts';

const { patternCharacters, patternSize } = EXPRESSION_LIMITS;

function patternOf({ op, args }: ASTNode): RE2JS {
  if (op !== 'value' || typeof args !== 'string' || args.length > patternCharacters) {
    const detail = `matches() takes a pattern of up to ${patternCharacters} characters, written in the expression.`;
    throw invalidExpression(detail, "Write it like body.sku.matches('^[A-Z]{3}').");
  }
  try {
    return RE2JS.compile(args);
  } catch (error) {
    throw invalidExpression(
      `This is not an RE2 pattern: ${messageOf(error)}`,
      'RE2 has no look-around or back-references.',
    );
  }
}

/** RE2 never backtracks, so the most that a match can cost is known before it starts. */
export function matching(subject: Evaluate, written: ASTNode): Evaluate {
  const pattern = patternOf(written);
  const size = pattern.programSize();
  if (size > patternSize) throw invalidExpression('The pattern repeats too much.', 'Use smaller counts, or + and *.');
  return (run) => {
    const text = asText(subject(run));
    run.spend((text.length + 8) * size);
    return pattern.matcher(text).find();
  };
}
