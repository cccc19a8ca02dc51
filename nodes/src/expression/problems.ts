import { setImmediate as nextTurn } from 'node:timers/promises';
import { MillraceError, type NodeProblem } from '@millrace/engine/model';
import { compile } from './compile.ts';
import { EXPRESSION_LIMITS, Unevaluable } from './run.ts';
import { parseExpression } from './syntax.ts';

/** An expression, if it is set, and where it is in its node. */
export type Placed = readonly [path: NodeProblem['path'], source: string | undefined];

export async function expressionProblems(placed: readonly Placed[]): Promise<NodeProblem[]> {
  if (placed.reduce((sum, [, source = '']) => sum + source.length, 0) > EXPRESSION_LIMITS.nodeCharacters) {
    const detail = `A node's expressions may come to ${EXPRESSION_LIMITS.nodeCharacters} characters.`;
    return [{ path: [], detail, fix: 'Share them between two nodes.' }];
  }
  const problems: NodeProblem[] = [];
  for (const [path, source] of placed) {
    try {
      if (source !== undefined) compile(parseExpression(source));
    } catch (error) {
      if (!(error instanceof MillraceError || error instanceof Unevaluable)) throw error;
      const detail = error instanceof Unevaluable ? `In this expression, ${error.message}.` : error.message;
      problems.push({ path, detail, fix: error.fix });
    }
    await nextTurn();
  }
  return problems;
}
