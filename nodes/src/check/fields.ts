import { type CheckContext, LIBRARY_LIMITS, loadSchema, MillraceError, type NodeProblem } from '@millrace/engine/model';
import { z } from 'zod';
import { compilePattern } from '../expression/pattern.ts';
import { EXPRESSION_LIMITS } from '../expression/run.ts';
import { fieldPath } from '../shared/paths.ts';

const MOST_RULES = 100;

const name = z.string().min(1).max(200).optional().meta({
  title: 'Name',
  description: 'What results call it. Default: the rule and its path.',
});
const path = fieldPath.meta({ title: 'Field', description: 'The path of a field in each row, such as customer.id.' });
const min = z.number().optional().meta({ title: 'At least', description: 'The lowest that passes.' });
const max = z.number().optional().meta({ title: 'At most', description: 'The highest that passes.' });

const rule = z.discriminatedUnion('rule', [
  z.strictObject({ rule: z.literal('not-null'), path, name }).meta({ title: 'Not null' }),
  z.strictObject({ rule: z.literal('unique'), path, name }).meta({ title: 'Unique' }),
  z.strictObject({ rule: z.literal('range'), path, min, max, name }).meta({ title: 'Range' }),
  z
    .strictObject({
      rule: z.literal('pattern'),
      path,
      pattern: z.string().min(1).max(EXPRESSION_LIMITS.patternCharacters).meta({
        title: 'Pattern',
        description: 'An RE2 regular expression. Put it between ^ and $ to match the whole value.',
      }),
      name,
    })
    .meta({ title: 'Pattern' }),
  z.strictObject({ rule: z.literal('row-count'), min, max, name }).meta({ title: 'Row count' }),
  z
    .strictObject({
      rule: z.literal('schema'),
      schema: z.record(z.string(), z.unknown()).meta({ title: 'Schema', description: 'A JSON Schema for each row.' }),
      name,
    })
    .meta({ title: 'Schema' }),
  z
    .strictObject({
      rule: z.literal('custom'),
      code: z.string().meta({
        title: 'Code',
        description: 'A module whose default export takes a row as its message, and returns true if it passes.',
        format: 'code',
      }),
      name,
    })
    .meta({ title: 'Custom' }),
]);

export type Rule = z.output<typeof rule>;

export const rulesField = z
  .array(rule)
  .min(1)
  .max(MOST_RULES)
  .meta({ title: 'Rules', description: 'A row passes if it passes every rule.' });

export const nameOf = (rule: Rule): string =>
  rule.name ?? ('path' in rule ? `${rule.rule} ${rule.path}`.slice(0, 200) : rule.rule);

type Sandboxed = Pick<CheckContext, 'sandbox'>;

async function schemaProblem(schema: Rule & { rule: 'schema' }, { sandbox }: Sandboxed): Promise<string | undefined> {
  if (Buffer.byteLength(JSON.stringify(schema.schema)) > LIBRARY_LIMITS.schemaBytes) {
    return `A schema may have up to ${LIBRARY_LIMITS.schemaBytes} bytes.`;
  }
  const checker = loadSchema(sandbox, '', schema.schema as Parameters<typeof loadSchema>[2]);
  const toolsFor = (): never => {
    throw new RangeError('An empty batch has no tools.');
  };
  const { error } = await checker.violations({ messages: [], toolsFor }).finally(() => checker.close());
  return error?.message;
}

async function problemOf(rule: Rule, context: Sandboxed): Promise<NodeProblem | undefined> {
  switch (rule.rule) {
    case 'range':
    case 'row-count':
      if (rule.min === undefined && rule.max === undefined) {
        return { path: [], detail: 'This rule has no limit.', fix: 'Give it min, max or both.' };
      }
      return (rule.min ?? -Infinity) > (rule.max ?? Infinity)
        ? { path: ['min'], detail: 'min is above max, so nothing could pass.', fix: 'Swap them.' }
        : undefined;
    case 'pattern':
      try {
        return void compilePattern(rule.pattern);
      } catch (error) {
        if (!(error instanceof MillraceError)) throw error;
        return { path: ['pattern'], detail: error.message, fix: error.fix };
      }
    case 'schema': {
      const detail = await schemaProblem(rule, context);
      return detail ? { path: ['schema'], detail, fix: 'Write a JSON Schema, of draft 2020-12.' } : undefined;
    }
    case 'custom': {
      const fault = await context.sandbox.check(rule.code);
      return fault && { path: ['code'], detail: fault.detail, fix: fault.fix, codeLine: fault.line };
    }
    default:
      return undefined;
  }
}

/** The faults that the schema cannot see. Their paths start at the list. */
export async function ruleProblems(rules: readonly Rule[], context: Sandboxed): Promise<NodeProblem[]> {
  const names = rules.map(nameOf);
  const problems: NodeProblem[] = [];
  for (const [index, each] of rules.entries()) {
    const problem = await problemOf(each, context);
    if (problem) problems.push({ ...problem, path: [index, ...problem.path] });
    if (names.indexOf(nameOf(each)) < index) {
      problems.push({ path: [index], detail: 'An earlier rule has the same name.', fix: 'Give one of them a name.' });
    }
  }
  return problems;
}
