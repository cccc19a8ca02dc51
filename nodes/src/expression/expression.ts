import { MillraceError } from '@millrace/engine/model';
import { z } from 'zod';
import { compile } from './compile.ts';
import { EXPRESSION_LIMITS, type Run, Unevaluable, type Value } from './run.ts';
import { sourcesOf } from './sources.ts';
import { parseExpression } from './syntax.ts';

export interface Expression<Result> {
  /** If not, the body need not be read, nor be JSON. */
  readonly readsBody: boolean;
  evaluate(run: Run): Result;
}

/** `place` names the setting, for a fault. `finish` checks or converts each value. */
export function expressionOf<Result>(
  source: string,
  place: string,
  finish: (value: Value, run: Run) => Result,
): Expression<Result> {
  const tree = parseExpression(source);
  const evaluate = compile(tree);
  return {
    readsBody: sourcesOf(tree).sources.some(([name]) => name === 'body'),
    evaluate(run: Run): Result {
      try {
        return finish(evaluate(run), run);
      } catch (error) {
        if (!(error instanceof Unevaluable)) throw error;
        const detail = `The expression for ${place} failed: ${error.message}.`;
        throw new MillraceError('EXPRESSION_FAILED', detail, { fix: error.fix });
      }
    },
  };
}

/** A setting that is an expression. `expressionProblems` checks what it says. */
export const expression = z
  .string({
    error: ({ input }) => (input === undefined ? undefined : 'An expression is text, so put quotes around it.'),
  })
  .max(EXPRESSION_LIMITS.characters);
