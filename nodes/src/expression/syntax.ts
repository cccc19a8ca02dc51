import { type ASTNode, Environment, ParseError } from '@marcbachmann/cel-js';
import { MillraceError } from '@millrace/engine/model';

/** Only the library's parser is used: its evaluator works in doubles, and has no budget. */
const parser = new Environment({ enableOptionalTypes: true, limits: { maxAstNodes: 1000, maxDepth: 64 } });

export const invalidExpression = (detail: string, fix: string): MillraceError =>
  new MillraceError('EXPRESSION_INVALID', detail, { fix });

export function parseExpression(source: string): ASTNode {
  try {
    return parser.parse(source).ast;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw invalidExpression(
      `This is not a CEL expression: ${error.summary}, at character ${(error.range?.start ?? 0) + 1}.`,
      `Write one like body.total * 2. Text needs quotes of its own, as in "'paid'".`,
    );
  }
}

export const sourceOf = ({ input, start, end }: ASTNode): string => input.slice(start, end);

/** A call in either style, with the receiver as its first operand. */
export const callOf = (node: ASTNode & { op: 'call' | 'rcall' }): { name: string; operands: ASTNode[] } =>
  node.op === 'call'
    ? { name: node.args[0], operands: node.args[1] }
    : { name: node.args[0], operands: [node.args[1], ...node.args[2]] };

export interface Macro {
  readonly name: string;
  readonly variable: string;
  /** The list that the variable runs over, or for `bind` its value. */
  readonly over: ASTNode;
  readonly test?: ASTNode;
  readonly result?: ASTNode;
}

const TESTS = new Set(['all', 'exists', 'exists_one', 'filter']);

/** The parts of a call that binds a name, if it is one. */
export function macroOf(node: ASTNode): Macro | undefined {
  if (node.op !== 'rcall') return undefined;
  const [name, over, [first, second, third, extra]] = node.args;
  if (first?.op !== 'id' || !second || extra) return undefined;
  const variable = first.args;
  if (name === 'bind' && over.args === 'cel' && third) return { name, variable, over: second, result: third };
  if (name === 'map') return { name, variable, over, test: third && second, result: third ?? second };
  return TESTS.has(name) && !third ? { name, variable, over, test: second } : undefined;
}

export function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value' || node.op === 'id') return [];
  if (node.op === 'call' || node.op === 'rcall') return callOf(node).operands;
  return [node.args].flat(2).filter((part) => typeof part !== 'string');
}

export const weightOf = (node: ASTNode): number => childrenOf(node).reduce((sum, child) => sum + weightOf(child), 1);
